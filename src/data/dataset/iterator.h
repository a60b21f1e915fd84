// The resource behind a tf.data.Iterator: a cursor that runs share, and that can be replaced under them.
#pragma once

#include <mutex>

#include "data/dataset/dataset.h"

namespace graphmill::data {

class Iterator final : public Resource {
 public:
  // Runs that are reading from the old cursor finish with it.
  void reset(CursorPtr cursor);
  // Raises FailedPrecondition if there is no cursor yet.
  bool next(Element& element, InterruptionCheck check);
  void shut_down() override;

 private:
  struct Pass {
    std::timed_mutex mutex;
    CursorPtr cursor;
  };

  std::mutex mutex_;
  std::shared_ptr<Pass> pass_;
  bool is_shut_down_ = false;
};

}  // namespace graphmill::data
