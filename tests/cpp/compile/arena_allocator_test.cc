#include "compile/arena_allocator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/philox.h"

namespace graphmill::compile {
namespace {

TEST(ArenaAllocator, TakesTheSmallestGapThatFits) {
  ArenaAllocator arena;
  size_t large = arena.allocate(256);
  arena.allocate(1);
  size_t small = arena.allocate(128);
  arena.allocate(1);
  arena.free(large, 256);
  arena.free(small, 128);
  EXPECT_EQ(arena.allocate(100), small);
  EXPECT_EQ(arena.size(), 512);
}

TEST(ArenaAllocator, GrowsAGapAtTheEnd) {
  ArenaAllocator arena;
  arena.allocate(64);
  arena.free(arena.allocate(64), 64);
  EXPECT_EQ(arena.allocate(128), 64);
  EXPECT_EQ(arena.size(), 192);
}

TEST(ArenaAllocator, LiveBlocksNeverOverlapAndFreedOnesJoinUp) {
  struct Block {
    size_t offset;
    size_t bytes;
  };
  ArenaAllocator arena;
  PhiloxStream random(1, 2);
  std::vector<Block> blocks(20);
  for (int step = 0; step < 1000; ++step) {
    PhiloxBlock words = random.block_at(step);
    Block& replaced = blocks[words[0] % blocks.size()];
    if (replaced.bytes > 0) {
      arena.free(replaced.offset, std::exchange(replaced.bytes, 0));
    }
    size_t bytes = 1 + words[1] % 1000;
    size_t offset = arena.allocate(bytes);
    ASSERT_EQ(offset % 64, 0);
    ASSERT_LE(offset + bytes, arena.size());
    ASSERT_TRUE(std::none_of(blocks.begin(), blocks.end(), [&](const Block& live) {
      return std::max(offset, live.offset) < std::min(offset + bytes, live.offset + live.bytes);
    }));
    replaced = {offset, bytes};
  }
  for (const Block& block : blocks) {
    arena.free(block.offset, block.bytes);
  }
  EXPECT_EQ(arena.allocate(arena.size()), 0);
}

}  // namespace
}  // namespace graphmill::compile
