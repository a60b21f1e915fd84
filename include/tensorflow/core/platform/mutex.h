#pragma once

#include <condition_variable>
#include <mutex>

namespace tensorflow {

using std::condition_variable;
using std::mutex;
using mutex_lock = std::unique_lock<std::mutex>;

}  // namespace tensorflow

#ifndef GUARDED_BY
#define GUARDED_BY(lock)
#endif
