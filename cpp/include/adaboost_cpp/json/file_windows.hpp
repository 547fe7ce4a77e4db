// What file.hpp asks of Windows. file_posix.hpp describes each function.
#pragma once

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

namespace adaboost_cpp::json::detail {

/// Copies the owner and the access list. It is in the library, to keep <windows.h> out of yours.
bool copy_security(const wchar_t* from, const wchar_t* to);

inline std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return _wfopen(path.c_str(), std::filesystem::path(mode).c_str());
}

inline std::FILE* create_file(const std::filesystem::path& path) {
  const int flags = _O_CREAT | _O_EXCL | _O_WRONLY | _O_BINARY;
  const int descriptor = _wopen(path.c_str(), flags, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}

inline bool is_writable(const std::filesystem::path& path) {
  return _waccess(path.c_str(), 2) == 0;
}

inline bool commit(std::FILE* file, std::size_t size) {
  return _chsize_s(_fileno(file), static_cast<long long>(size)) == 0 && _commit(_fileno(file)) == 0;
}

// MinGW's std::filesystem sees no symbolic links.
inline std::filesystem::path follow_links(const std::filesystem::path& path) { return path; }

inline bool copy_access(const std::filesystem::path& from, const std::filesystem::path& draft,
                        std::FILE*) {
  return copy_security(from.c_str(), draft.c_str());
}

}  // namespace adaboost_cpp::json::detail
