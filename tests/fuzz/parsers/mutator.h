// Changes a protocol buffer field by field. Changed bytes seldom parse, so they would not get past protobuf.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace google::protobuf {
class Message;
}

namespace graphmill::fuzz {

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  int below(size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  template <class Items>
  decltype(auto) pick(Items&& items) {
    return items[below(items.size())];
  }
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

  int64_t number();  // Mostly small, and otherwise near a power of two.
  // Sets, clears, repeats or moves one field, at any depth.
  void mutate(google::protobuf::Message& message);

 private:
  std::mt19937 random_;
};

}  // namespace graphmill::fuzz
