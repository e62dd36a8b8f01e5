/* Preloaded into a site's processes. While the file TEST_FULL_FLAG exists, every write to a file under
   CURATORIUM_HOME fails with ENOSPC, SQLite's included. A real small disk would need the right to mount. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_full(int fd) {
  const char *flag = getenv("TEST_FULL_FLAG"), *home = getenv("CURATORIUM_HOME");
  char link[40], path[4096] = {0};
  if (!flag || !home || access(flag, F_OK)) return 0;
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && !strncmp(path, home, strlen(home));
}

#define FAILING(name, parameters, arguments)                  \
  ssize_t name parameters {                                   \
    static ssize_t(*real) parameters;                         \
    if (!real) real = dlsym(RTLD_NEXT, #name);                \
    return is_full(fd) ? (errno = ENOSPC, -1) : real arguments; \
  }

FAILING(write, (int fd, const void *data, size_t size), (fd, data, size))
FAILING(pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at))
FAILING(pwrite64, (int fd, const void *data, size_t size, off64_t at), (fd, data, size, at))
FAILING(sendfile64, (int fd, int from, off64_t *at, size_t size), (fd, from, at, size))
