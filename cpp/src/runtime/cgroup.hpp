// The CPU quota that Linux control groups set, as containers, systemd and Slurm do.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace adaboost_cpp {

/// In cores, rounded up: the least quota of the process's group and of those above it, in version
/// 1 or 2. `root` is put before every path.
std::optional<std::size_t> cgroup_quota(const std::string& root = "");

}  // namespace adaboost_cpp
