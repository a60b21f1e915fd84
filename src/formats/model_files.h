// The only files that a confined session reads: those of a model that its user is loading.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace graphmill::formats {

// While one lives, this thread's runs may restore from these paths and fill tables from them. Whatever is read must
// really lie in the folder, so that neither ".." nor a link leads out. If they nest, the outermost folder counts.
class ModelLoading {
 public:
  ModelLoading(std::string folder, std::vector<std::string> paths);
  ModelLoading(const ModelLoading&) = delete;
  ModelLoading& operator=(const ModelLoading&) = delete;
  ~ModelLoading();

  static bool is_under_way();

 private:
  friend class ReadPermit;

  const ModelLoading* outer_;
  std::string folder_;
  std::vector<std::string> paths_;
};

// A kernel that loads holds one while it reads. In a confined run, it raises PermissionDenied for any other path.
class ReadPermit {
 public:
  explicit ReadPermit(const std::string& path);
  ReadPermit(const ReadPermit&) = delete;
  ReadPermit& operator=(const ReadPermit&) = delete;
  ~ReadPermit();

 private:
  friend void require_access(const std::string& local);

  const ReadPermit* outer_;
  std::filesystem::path real_folder_;
};

// Every path passes here on its way to the system, which stops an op that lacks OpDef::reaches_outside by mistake.
void require_access(const std::string& local);

}  // namespace graphmill::formats
