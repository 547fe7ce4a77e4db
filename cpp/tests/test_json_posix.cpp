// Saving, where it meets owners, links, descriptors and limits.
#include <sys/resource.h>

#include <csignal>

#include "json_support.hpp"

namespace adaboost_cpp::tests {

TEST_CASE("saving keeps a file's permissions, and writes through a link") {
  const Folder folder;
  const fs::path file = folder.path / "model.json", link = folder.path / "link.json";
  json::save(file, described_model());
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, link);
  json::save(link, described_model(Algorithm::real));
  CHECK(fs::is_symlink(link));
  CHECK((fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write)));
  CHECK(json::load(file).model().history().algorithm == Algorithm::real);

  fs::remove(file);
  json::save(link, described_model());
  CHECK(fs::is_regular_file(file));
}

TEST_CASE("saving keeps a file's owner and group" * doctest::skip(geteuid() != 0)) {
  const Folder folder;
  const fs::path file = folder.path / "model.json";
  json::save(file, described_model());
  REQUIRE(chown(file.c_str(), 1234, 5678) == 0);
  json::save(file, described_model(Algorithm::real));
  struct stat after{};
  REQUIRE(stat(file.c_str(), &after) == 0);
  CHECK(after.st_uid == 1234);
  CHECK(after.st_gid == 5678);
}

TEST_CASE("the file behind an open descriptor is not replaced") {
  const Folder folder;
  const fs::path log = folder.path / "log";
  const json::detail::File open(std::fopen(log.c_str(), "a"));
  const std::string descriptor = "/dev/fd/" + std::to_string(fileno(open.get()));
  CHECK_THROWS_AS(json::save(descriptor, described_model()), fs::filesystem_error);
  CHECK(fs::file_size(log) == 0);
}

TEST_CASE("a write that fails halfway leaves the old file and nothing else") {
  const Folder folder;
  const fs::path file = folder.path / "model.json";
  const SavedModel old = described_model(), next = described_model(Algorithm::real);
  json::save(file, old);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = refusal<fs::filesystem_error>([&] { json::save(file, next); });
  setrlimit(RLIMIT_FSIZE, &usual);

  check_mentions(message, file.string());
  CHECK(json::load(file).text() == old.text());
  CHECK(folder.size() == 1);
}

}  // namespace adaboost_cpp::tests
