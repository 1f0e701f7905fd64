/* The instruction sets that kernels are compiled for, and which of them this CPU runs. */
#ifndef CPU_H
#define CPU_H

enum { PORTABLE, AVX2, AVX512, KERNEL_COUNT };

#ifdef __x86_64__
#include <immintrin.h>

#define EVERY_KERNEL(name) {name##_portable, name##_avx2, name##_avx512}

static inline int best_kernel(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return PORTABLE;
    int wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
               __builtin_cpu_supports("avx512vnni");
    return wide ? AVX512 : AVX2;
}
#else
#ifdef __aarch64__
#include <arm_neon.h>
#endif

#define EVERY_KERNEL(name) {name##_portable}

static inline int best_kernel(void) { return PORTABLE; }
#endif

#endif
