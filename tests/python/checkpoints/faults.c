// Preloaded into a test's process, this kills it just before its Nth change to a folder, and can refuse hard links.
// It marks each file that is synced by making it executable.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

int changes_until_kill = 0;
int refuses_links = 0;

static void* before_change(const char* function) {
  if (changes_until_kill > 0 && --changes_until_kill == 0) {
    raise(SIGKILL);
  }
  return dlsym(RTLD_NEXT, function);
}

int rename(const char* from, const char* to) { return ((typeof(&rename))before_change("rename"))(from, to); }
int mkdir(const char* path, mode_t mode) { return ((typeof(&mkdir))before_change("mkdir"))(path, mode); }
int remove(const char* path) { return ((typeof(&remove))before_change("remove"))(path); }
int unlink(const char* path) { return ((typeof(&unlink))before_change("unlink"))(path); }

int fsync(int file) { return fchmod(file, 0755); }

int unlinkat(int folder, const char* path, int flags) {
  return ((typeof(&unlinkat))before_change("unlinkat"))(folder, path, flags);
}

int link(const char* from, const char* to) {
  if (refuses_links) {
    errno = EPERM;
    return -1;
  }
  return ((typeof(&link))before_change("link"))(from, to);
}
