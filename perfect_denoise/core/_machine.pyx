"""The generator and the CPU test that the other extensions share, the heap, and a rename."""

from cpython.exc cimport PyErr_SetFromErrno

cdef extern from "cpu.h":
    int best_kernel()

cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #endif
    static void set_heap_options(int one_heap) {
    #ifdef __GLIBC__
        if (one_heap) mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_THRESHOLD, 6 << 20);
        mallopt(M_TRIM_THRESHOLD, 32 << 20);
    #endif
    }

    #include <errno.h>
    #include <fcntl.h>
    #include <stdio.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    static int rename_exclusively(const char *old, const char *name) {
    #if defined(SYS_renameat2)
        return syscall(SYS_renameat2, AT_FDCWD, old, AT_FDCWD, name, 1 /* RENAME_NOREPLACE */);
    #elif defined(RENAME_EXCL)
        return renamex_np(old, name, RENAME_EXCL);
    #else
        return errno = ENOSYS, -1;
    #endif
    }
    """
    void set_heap_options(bint one_heap)
    int rename_exclusively(const char *old, const char *name)


def rename_if_free(bytes old, bytes name):
    """Raises FileExistsError if the name is taken, which Python's own rename cannot."""
    if rename_exclusively(old, name):
        PyErr_SetFromErrno(OSError)


def share_one_heap():
    """glibc gives each thread a heap, and what one step frees there is of no use to the next. It
    also lets whole pages into the heap, where they leave holes."""
    set_heap_options(True)


def reuse_freed_memory():
    """For a process that was told to return every freed array to the system, as Dask's workers are.
    Fetching each one back costs a third as much again as the work."""
    set_heap_options(False)


def fastest_kernel():
    return best_kernel()


def derive_seed(uint64_t root, uint32_t stream, uint64_t index=0, uint32_t epoch=0):
    return child_seed(root, stream, index, epoch)


def fill_random(uint64_t key, uint64_t time, uint32_t[:, ::1] words):
    """Row i of `words` becomes the four words of philox(key, i, time, 0)."""
    cdef Random random
    cdef Py_ssize_t i
    if words.shape[1] != 4:
        raise ValueError("Philox makes four words at a time")
    with nogil:
        for i in range(words.shape[0]):
            random = philox(key, i, time, 0)
            words[i, 0], words[i, 1] = <uint32_t> random.first, random.first >> 32
            words[i, 2], words[i, 3] = <uint32_t> random.second, random.second >> 32
