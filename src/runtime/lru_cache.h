// A bounded map from byte strings that forgets what was used longest ago. Threads may share it.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace graphmill {

template <class Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  std::shared_ptr<Value> find(std::string_view key) {
    std::lock_guard lock(mutex_);
    auto position = positions_.find(key);
    if (position == positions_.end()) {
      return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, position->second);
    return position->second->value;
  }

  void insert(std::string key, std::shared_ptr<Value> value) {
    std::list<Entry> evicted;  // Destroyed after the lock is gone.
    std::lock_guard lock(mutex_);
    if (positions_.contains(key)) {
      return;
    }
    entries_.push_front({std::move(key), std::move(value)});
    positions_.emplace(entries_.front().key, entries_.begin());
    if (entries_.size() > capacity_) {
      positions_.erase(entries_.back().key);
      evicted.splice(evicted.begin(), entries_, std::prev(entries_.end()));
    }
  }

  std::shared_ptr<Value> most_recent() const {
    std::lock_guard lock(mutex_);
    return entries_.empty() ? nullptr : entries_.front().value;
  }

  void clear() {
    std::lock_guard lock(mutex_);
    positions_.clear();
    entries_.clear();
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<Value> value;
  };

  size_t capacity_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // Most recent first.
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator> positions_;
};

template <class Number>
void append_key(std::string& key, Number number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

}  // namespace graphmill
