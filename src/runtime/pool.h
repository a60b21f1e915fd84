// Lends objects that are costly to make and that only one thread at a time may use.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace graphmill {

template <class Item>
class Pool {
 public:
  class Loan {
   public:
    explicit Loan(Pool& pool) : pool_(pool), item_(pool.take()) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { pool_.give_back(std::move(item_)); }

    Item& operator*() const { return *item_; }

   private:
    Pool& pool_;
    std::unique_ptr<Item> item_;
  };

  void clear() {
    std::lock_guard lock(mutex_);
    idle_.clear();
  }

 private:
  std::unique_ptr<Item> take() {
    std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      return std::make_unique<Item>();
    }
    std::unique_ptr<Item> item = std::move(idle_.back());
    idle_.pop_back();
    return item;
  }

  void give_back(std::unique_ptr<Item> item) {
    std::lock_guard lock(mutex_);
    idle_.push_back(std::move(item));
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Item>> idle_;
};

}  // namespace graphmill
