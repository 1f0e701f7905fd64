/* Includes the file named by BODY once for each instruction set. The body sees VECTOR_BYTES,
 * marks its functions with TARGET, and names them through KERNEL. */
#include "cpu.h"

#define TARGET
#define VECTOR_BYTES 16
#define KERNEL(name) name##_portable
#include BODY
#undef TARGET
#undef VECTOR_BYTES
#undef KERNEL

#ifdef __x86_64__
#define TARGET __attribute__((target("avx2,bmi2")))
#define VECTOR_BYTES 32
#define KERNEL(name) name##_avx2
#include BODY
#undef TARGET
#undef VECTOR_BYTES
#undef KERNEL

#define TARGET __attribute__((target("avx2,bmi2,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vnni")))
#define VECTOR_BYTES 64
#define KERNEL(name) name##_avx512
#include BODY
#undef TARGET
#undef VECTOR_BYTES
#undef KERNEL
#endif
