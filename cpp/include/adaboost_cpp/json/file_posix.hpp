// What file.hpp asks of a POSIX system.
#pragma once

#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cstdio>
#include <filesystem>
#include <string>

namespace adaboost_cpp::json::detail {

inline std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return std::fopen(path.c_str(), mode);
}

/// Fails if the file exists.
inline std::FILE* create_file(const std::filesystem::path& path) { return open_file(path, "wbx"); }

inline bool is_writable(const std::filesystem::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

/// Cuts the file to `size` bytes, and waits until those are on the disk.
inline bool commit(std::FILE* file, std::size_t size) {
  return ftruncate(fileno(file), static_cast<off_t>(size)) == 0 && fsync(fileno(file)) == 0;
}

/// The file that a chain of links ends at, which need not exist. Empty if the chain meets an open
/// descriptor, as that of /dev/stdout does.
inline std::filesystem::path follow_links(std::filesystem::path path) {
  for (;; path = path.parent_path() / read_symlink(path)) {
    const std::filesystem::path folder = weakly_canonical(path.parent_path());
    if (folder == "/dev/fd" ||
        (folder.filename() == "fd" && folder.string().rfind("/proc/", 0) == 0))
      return {};
    if (!is_symlink(path)) return path;
  }
}

/// Copies the owner, group, mode and access list to the draft. False if the system forbids any of
/// them, and the draft is then private.
inline bool copy_access(const std::filesystem::path& from, const std::filesystem::path&,
                        std::FILE* draft) {
  const int to = fileno(draft);
  fchmod(to, 0600);
  struct stat old{}, fresh{};
  if (stat(from.c_str(), &old) != 0 || fstat(to, &fresh) != 0) return false;
  const bool same_owner = old.st_uid == fresh.st_uid && old.st_gid == fresh.st_gid;
  if (!same_owner && fchown(to, old.st_uid, old.st_gid) != 0) return false;
#ifdef __linux__
  const char* const name = "system.posix_acl_access";
  std::string list(1 << 16, '\0');
  const ssize_t size = getxattr(from.c_str(), name, list.data(), list.size());
  if (size > 0 && fsetxattr(to, name, list.data(), std::size_t(size), 0) != 0) return false;
#endif
  return fchmod(to, old.st_mode & 07777) == 0;
}

}  // namespace adaboost_cpp::json::detail
