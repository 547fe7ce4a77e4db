// Whole files, read at once and replaced at once.
#pragma once

#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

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

/// Whether the path names an open descriptor, as /dev/stdout's target does.
inline bool is_descriptor(const fs::path& path) {
  const fs::path folder = fs::weakly_canonical(path.parent_path());
  return folder == "/dev/fd" ||
         (folder.filename() == "fd" && folder.string().rfind("/proc/", 0) == 0);
}

/// Copies the owner, group, mode and access list. False if the system forbids any of them.
inline bool copy_access(const fs::path& from, int to) {
  struct stat old{}, draft{};
  if (stat(from.c_str(), &old) != 0 || fstat(to, &draft) != 0) return false;
  const bool same_owner = old.st_uid == draft.st_uid && old.st_gid == draft.st_gid;
  if (!same_owner && fchown(to, old.st_uid, old.st_gid) != 0) return false;
#ifdef __linux__
  const char* const name = "system.posix_acl_access";
  std::string list(1 << 16, '\0');
  const ssize_t size = getxattr(from.c_str(), name, list.data(), list.size());
  if (size > 0 && fsetxattr(to, name, list.data(), std::size_t(size), 0) != 0) return false;
#endif
  return fchmod(to, old.st_mode & 07777) == 0;
}

inline bool write_to_disk(std::FILE* file, const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
         ftruncate(fileno(file), static_cast<off_t>(text.size())) == 0 && fsync(fileno(file)) == 0;
}

/// A reader, or a crash, finds either the old file or the new one. Owner, permissions and links
/// stay. A file whose owner a new file could not be given is overwritten in place.
inline void replace_file(const fs::path& path, const std::string& text) {
  fs::path target = fs::absolute(path);
  const fs::file_status old = fs::status(target);
  // A rename would replace a link in place of its target, and a file that is read-only.
  while (fs::is_symlink(target) && !is_descriptor(target))
    target = target.parent_path() / fs::read_symlink(target);
  if (is_descriptor(target) || (fs::exists(old) && !fs::is_regular_file(old)))
    throw fs::filesystem_error("Cannot save the model over what is not a plain file", path,
                               std::make_error_code(std::errc::invalid_argument));
  const auto check = [&](bool succeeded) { check_errno(succeeded, "Cannot save the model", path); };
  check(!fs::exists(old) || access(target.c_str(), W_OK) == 0);
  std::random_device random;
  const fs::path draft =
      target.parent_path() / ("." + std::to_string(random()) + std::to_string(random()) + ".tmp");
  File file(std::fopen(draft.c_str(), "wbx"));
  check(file != nullptr);
  try {
    const bool can_stand_in = !fs::exists(old) || copy_access(target, fileno(file.get()));
    if (!can_stand_in) fchmod(fileno(file.get()), 0600);
    check(write_to_disk(file.get(), text));
    if (can_stand_in) return check(std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
  // The draft has shown that the text fits on the disk.
  std::remove(draft.c_str());
  file.reset();
  file.reset(std::fopen(target.c_str(), "r+b"));
  check(file != nullptr && write_to_disk(file.get(), text));
}

}  // namespace adaboost_cpp::json::detail
