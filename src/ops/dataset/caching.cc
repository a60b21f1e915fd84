// Dataset.cache. Only a pass that reaches the end is kept.
#include <mutex>

#include "formats/file_system.h"
#include "formats/records.h"
#include "formats/tensor_proto.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

class MemoryCache {
 public:
  std::shared_ptr<const std::vector<Element>> elements() {
    std::lock_guard lock(mutex_);
    return elements_;
  }

  void complete(std::vector<Element> elements) {
    auto shared = std::make_shared<const std::vector<Element>>(std::move(elements));
    std::lock_guard lock(mutex_);
    elements_.swap(shared);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const std::vector<Element>> elements_;
};

CursorPtr through_memory(const Dataset& input, Pass pass, const std::shared_ptr<MemoryCache>& cache) {
  if (auto elements = cache->elements()) {
    return data::cursor_over(std::move(elements));
  }
  return cursor_of([cache, cursor = input.start(pass), seen = std::vector<Element>()](Element& element,
                                                                                      InterruptionCheck check) mutable {
    if (!cursor->next(element, check)) {
      cache->complete(std::move(seen));
      return false;
    }
    seen.push_back(element);
    return true;
  });
}

// The file has a record for each component of each element.
CursorPtr reading_file(const std::string& path, size_t components) {
  return cursor_of([=, reader = std::make_unique<formats::RecordReader>(path), is_damaged = false](
                       Element& element, InterruptionCheck /*check*/) mutable {
    if (std::exchange(is_damaged, true)) {
      return false;
    }
    element.clear();
    for (std::string record; element.size() < components && reader->read(record);) {
      element.push_back(formats::parse_tensor(record));
    }
    if (!element.empty() && element.size() < components) {
      fail(ErrorCode::kDataLoss, "the cache '", path,
           "' ends within an element. Delete it, and it will be made again.");
    }
    is_damaged = false;
    return !element.empty();
  });
}

class FileFiller final : public data::Cursor {
 public:
  FileFiller(CursorPtr input, const std::string& path)
      : input_(std::move(input)), path_(path), draft_(path), writer_(draft_.path()) {}

  bool next(Element& element, InterruptionCheck check) override {
    bool has_element = input_->next(element, check);
    // After a failed write the file is of no use, and in a forked child it is the parent's.
    if (!std::exchange(is_whole_, false) || draft_.is_inherited()) {
      return has_element;
    }
    if (has_element) {
      for (const Tensor& tensor : element) {
        writer_.write(formats::serialize_tensor(tensor));
      }
      is_whole_ = true;
    } else {
      writer_.close();
      formats::sync_file(draft_.path());  // Later runs would take an empty file for an empty dataset.
      formats::rename_path(draft_.path(), path_);
    }
    return has_element;
  }

 private:
  CursorPtr input_;
  std::string path_;
  formats::TemporaryPath draft_;
  formats::RecordWriter writer_;
  bool is_whole_ = true;
};

Recipe cache(const Arguments& a) {
  Dataset input = a.dataset();
  std::string prefix = a.string("filename");
  if (prefix.empty()) {
    auto memory = std::make_shared<MemoryCache>();
    return {[=](Pass pass) { return through_memory(input, pass, memory); }, input.cardinality()};
  }
  auto start = [input, path = prefix + ".elements",
                components = a.attr("output_types").items().size()](Pass pass) -> CursorPtr {
    if (formats::path_exists(path)) {
      return reading_file(path, components);
    }
    return std::make_unique<FileFiller>(input.start(pass), path);
  };
  return {start, input.cardinality()};
}

void add_caching(OpRegistry& ops) {
  add_dataset_op(ops, {.names = {"CacheDataset"}, .inputs = "input_dataset: variant, filename: string", .make = cache});
}

const OpFamily kCaching(add_caching);

}  // namespace
}  // namespace graphmill::ops
