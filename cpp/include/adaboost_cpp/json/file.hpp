// Whole files, read at once and replaced at once.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <system_error>

#ifdef _WIN32
#include "adaboost_cpp/json/file_windows.hpp"
#else
#include "adaboost_cpp/json/file_posix.hpp"
#endif

namespace adaboost_cpp::json::detail {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline void check_errno(bool succeeded, const char* action, const fs::path& path) {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw fs::filesystem_error(action, path, cause);
}

inline std::string read_file(const fs::path& path) {
  const File file(open_file(path, "rb"));
  check_errno(file != nullptr, "Cannot load the model", path);
  std::string text;
  char block[1 << 14];
  while (const std::size_t size = std::fread(block, 1, sizeof block, file.get()))
    text.append(block, size);
  check_errno(!std::ferror(file.get()), "Cannot load the model", path);
  return text;
}

inline bool write_to_disk(std::FILE* file, const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
         commit(file, text.size());
}

/// A reader, or a crash, finds either the old file or the new one. Owner, permissions and links
/// stay. A file whose owner a new file could not be given is overwritten in place.
inline void replace_file(const fs::path& path, const std::string& text) {
  const fs::file_status old = fs::status(path);
  // A rename would replace a link in place of its target, and a file that is read-only.
  const fs::path target = follow_links(fs::absolute(path));
  if (target.empty() || (fs::exists(old) && !fs::is_regular_file(old)))
    throw fs::filesystem_error("Cannot save the model over what is not a plain file", path,
                               std::make_error_code(std::errc::invalid_argument));
  const auto check = [&](bool succeeded) { check_errno(succeeded, "Cannot save the model", path); };
  check(!fs::exists(old) || is_writable(target));
  std::random_device random;
  const fs::path draft =
      target.parent_path() / ("." + std::to_string(random()) + std::to_string(random()) + ".tmp");
  File file(create_file(draft));
  check(file != nullptr);
  // Windows neither renames nor removes a file that is open.
  const auto discard_draft = [&] {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
  };
  try {
    const bool can_stand_in = !fs::exists(old) || copy_access(target, draft, file.get());
    check(write_to_disk(file.get(), text));
    file.reset();
    if (can_stand_in) return fs::rename(draft, target);
  } catch (...) {
    discard_draft();
    throw;
  }
  // The draft has shown that the text fits on the disk.
  discard_draft();
  file.reset(open_file(target, "r+b"));
  check(file != nullptr && write_to_disk(file.get(), text));
}

}  // namespace adaboost_cpp::json::detail
