// Preloaded into each program of a build, to log every path that it opens or asks about.
//
// A compiler's own list of dependencies leaves out the files that it looked for and did not find,
// and so misses a new header that hides an old one, or that `__has_include` would now see.
//
// This uses only the C library: it must not bring a second libstdc++ into a compiler.

// Up to glibc 2.32 this header defines a `stat` of its own.
#define stat(...) stat_of_the_header(__VA_ARGS__)
#include <sys/stat.h>
#undef stat

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cache/trace_format.h"

namespace {

namespace format = kettle::trace_format;

using Path = std::array<char, PATH_MAX>;

int open_untraced(const char* path, int flags, mode_t mode = 0) {
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

void append_to_log(const char* log, char kind, const char* path) {
  Path folder = {};
  if (*path != '/' && !getcwd(folder.data(), folder.size())) return;

  std::array<char, 80> stamp = {};
  if (struct stat status = {}; fstatat(AT_FDCWD, path, &status, 0) == 0) {
    std::snprintf(stamp.data(), stamp.size(), "%ju:%jd:%jd.%ld", std::uintmax_t{status.st_ino},
                  std::intmax_t{status.st_size}, std::intmax_t{status.st_ctim.tv_sec},
                  status.st_ctim.tv_nsec);
  }
  std::array<char, 3 * sizeof(Path)> entry;
  const int size = std::snprintf(entry.data(), entry.size(), "%c%s %s%s%.*s", kind, stamp.data(),
                                 folder.data(), *path == '/' ? "" : "/", PATH_MAX, path);

  // Opened each time, since a program may close descriptors that it does not know.
  const int file = open_untraced(log, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  // A log with a gap would make a stale build look fresh, so it is better lost.
  if (write(file, entry.data(), size + 1) != size + 1) unlink(log);
  close(file);
}

/// Call it before the access, so that a change between the two shows as a change.
void note(char kind, const char* path) {
  const char* log = std::getenv(format::log_variable);
  if (!log || !path || *path == '\0') return;
  const int callers_errno = errno;
  append_to_log(log, kind, path);
  errno = callers_errno;
}

[[gnu::constructor]] void note_this_program() {
  Path program = {};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) > 0) {
    note(format::looked_up, program.data());
  }
}

}  // namespace

// Each takes its symbol by a label, so that the C library's declarations and macros do not matter.
#pragma GCC visibility push(default)
extern "C" {

int traced_open(const char* path, int flags, ...) asm("open");
int traced_open(const char* path, int flags, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  va_list rest;
  va_start(rest, flags);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  note((flags & O_ACCMODE) == O_RDONLY ? format::looked_up : format::written, path);
  return open_untraced(path, flags, mode);
}

FILE* traced_fopen(const char* path, const char* mode) asm("fopen");
FILE* traced_fopen(const char* path, const char* mode) {
  note(*mode == 'r' ? format::looked_up : format::written, path);
  return reinterpret_cast<decltype(&traced_fopen)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
}

int traced_stat(const char* path, struct stat* status) asm("stat");
int traced_stat(const char* path, struct stat* status) {
  note(format::looked_up, path);
  return fstatat(AT_FDCWD, path, status, 0);
}

// What `stat` is in a program built for glibc 2.32 or earlier, as nvcc's are.
int traced_old_stat(int version, const char* path, struct stat* status) asm("__xstat");
int traced_old_stat(int /*version*/, const char* path, struct stat* status) {
  return traced_stat(path, status);
}

int traced_access(const char* path, int mode) asm("access");
int traced_access(const char* path, int mode) {
  note(format::looked_up, path);
  return faccessat(AT_FDCWD, path, mode, 0);
}

int traced_rename(const char* from, const char* to) asm("rename");
int traced_rename(const char* from, const char* to) {
  note(format::written, from);
  note(format::written, to);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// On a 64-bit system these are the same functions.
[[gnu::alias("open")]] decltype(traced_open) traced_open64 asm("open64");
[[gnu::alias("open")]] decltype(traced_open) traced_fortified_open asm("__open_2");
[[gnu::alias("open")]] decltype(traced_open) traced_fortified_open64 asm("__open64_2");
[[gnu::alias("fopen")]] decltype(traced_fopen) traced_fopen64 asm("fopen64");
[[gnu::alias("stat")]] decltype(traced_stat) traced_stat64 asm("stat64");
[[gnu::alias("__xstat")]] decltype(traced_old_stat) traced_old_stat64 asm("__xstat64");

}  // extern "C"
#pragma GCC visibility pop
