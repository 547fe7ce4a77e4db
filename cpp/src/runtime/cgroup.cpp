#include "runtime/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>
#include <vector>

namespace adaboost_cpp {
namespace {

constexpr double no_quota = std::numeric_limits<double>::infinity();

struct CgroupMount {
  bool unified;        ///< Version 2.
  std::string group;   ///< The group that is mounted. A container often sees only its own.
  std::string folder;  ///< Where it is mounted.
};

bool lists_cpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

// The usual mounts, and those that the kernel lists. proc(5) describes the lines.
std::vector<CgroupMount> cgroup_mounts(const std::string& root) {
  std::vector<CgroupMount> mounts{{true, "", "/sys/fs/cgroup"}, {false, "", "/sys/fs/cgroup/cpu"}};
  std::ifstream file(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string skipped, group, folder, type, options;
    fields >> skipped >> skipped >> skipped >> group >> folder;
    while (fields >> skipped && skipped != "-") {
    }
    fields >> type >> skipped >> options;
    if (type == "cgroup2" || (type == "cgroup" && lists_cpu(options)))
      mounts.push_back({type == "cgroup2", group == "/" ? "" : group, folder});
  }
  return mounts;
}

// The process's path below the mounted group. Lines read "id:controllers:path".
std::string path_below(const CgroupMount& mount, const std::string& root) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);)
    if ((mount.unified ? controllers.empty() : lists_cpu(controllers)) &&
        (path + "/").starts_with(mount.group + "/"))
      return path.substr(mount.group.size());
  return "";
}

double quota_in(const std::string& folder, bool unified) {
  double quota = 0, period = 0;
  if (unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : no_quota;
}

}  // namespace

std::optional<std::size_t> cgroup_quota(const std::string& root) {
  double least = no_quota;
  for (const CgroupMount& mount : cgroup_mounts(root))
    for (std::string path = path_below(mount, root);; path.resize(path.rfind('/'))) {
      least = std::min(least, quota_in(root + mount.folder + path, mount.unified));
      if (path.empty()) break;
    }
  if (least == no_quota) return std::nullopt;
  return static_cast<std::size_t>(std::ceil(least));
}

}  // namespace adaboost_cpp
