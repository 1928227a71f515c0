/* Preloaded, it sets CLOCK_MONOTONIC back by the seconds in the file that STILL_FOR names. To a
 * process that was stopped for that long, it is as if its machine had been suspended. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_MONOTONIC) {
        char seconds[16] = {0};
        int file = open(getenv("STILL_FOR"), O_RDONLY);
        if (read(file, seconds, sizeof seconds - 1) > 0) time->tv_sec -= atoi(seconds);
        close(file);
    }
    return result;
}
