// A sanitizer's operator new ends the process when memory runs out. The linker sends our calls here instead, so that a
// vast request raises, as it does in the ordinary build.
#include <cstddef>
#include <new>

void* throwing_new(size_t bytes) asm("__wrap__Znwm");

void* throwing_new(size_t bytes) {
  void* memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return memory;
}
