// Preloaded into a process, it makes each fsync take 300 ms longer.
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
    usleep(300000);
    return syscall(SYS_fsync, file);
}

int fdatasync(int file) { return fsync(file); }
