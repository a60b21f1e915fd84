// The one way in which pipelines use threads: they take elements ahead of their consumer, and hand them on in order.
#pragma once

#include "data/dataset/dataset.h"

namespace graphmill::data {

struct ReadAhead {
  int threads = 1;
  // It keeps this many elements coming, and up to `most` while they are small.
  int64_t least = 1;
  int64_t most = 1;
  // Runs on several elements at once. Returning false ends the sequence there.
  std::function<bool(Element&, InterruptionCheck)> transform;
  // Otherwise the threads wait for the first request, by which time tables and variables have their values.
  bool starts_at_once = false;
};

// Destroying the cursor stops its threads. One that does not stop soon, since it is stuck in the user's code, is left
// to finish by itself: it owns whatever it uses.
CursorPtr read_ahead(CursorPtr input, ReadAhead options);

// Stops the threads of all such cursors for good, as the process is about to exit.
void stop_reading_ahead();

}  // namespace graphmill::data
