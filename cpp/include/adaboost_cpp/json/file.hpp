// Whole files, read at once and replaced at once.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <system_error>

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
  const File file(std::fopen(path.c_str(), "rb"));
  check_errno(file != nullptr, "Cannot load the model", path);
  std::string text;
  char block[1 << 14];
  while (const std::size_t size = std::fread(block, 1, sizeof block, file.get()))
    text.append(block, size);
  check_errno(!std::ferror(file.get()), "Cannot load the model", path);
  return text;
}

/// A reader, or a crash, finds either the old file or the new one. Permissions and links stay.
inline void replace_file(const fs::path& path, const std::string& text) {
  fs::path target = fs::absolute(path);
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old))
    throw fs::filesystem_error("Cannot save the model over what is not a plain file", path,
                               std::make_error_code(std::errc::invalid_argument));
  const auto check = [&](bool succeeded) { check_errno(succeeded, "Cannot save the model", path); };
  // A rename would replace a file that is read-only, and a link in place of its target.
  check(!fs::exists(old) || access(target.c_str(), W_OK) == 0);
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  std::random_device random;
  const fs::path draft =
      target.parent_path() / ("." + std::to_string(random()) + std::to_string(random()) + ".tmp");
  const File file(std::fopen(draft.c_str(), "wbx"));
  check(file != nullptr);
  try {
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    check(std::fwrite(text.data(), 1, text.size(), file.get()) == text.size());
    check(std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0);
    check(std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace adaboost_cpp::json::detail
