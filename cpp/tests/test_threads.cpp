#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <thread>

#include "runtime/cgroup.hpp"
#include "runtime/lazy.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/threads.hpp"
#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

constexpr std::size_t worth_sharing = 1'000'000'000;

/// Whether each task ran once. The counts are plain, so that ThreadSanitizer checks the ordering.
bool runs_each_task_once(int n_jobs, std::size_t tasks) {
  Threads threads(n_jobs);
  std::vector<int> by_task(tasks);
  std::vector<int> by_thread(threads.count());
  threads.run(tasks, worth_sharing, [&](std::size_t task, std::size_t thread) {
    ++by_task[task];
    ++by_thread.at(thread);
  });
  return std::ranges::count(by_task, 1) == static_cast<std::ptrdiff_t>(tasks);
}

/// Calls `body(thread)` on `count` threads at the same time, or never returns.
template <class Body>
void on_every_thread(int count, Body body) {
  std::atomic<int> arrived = 0;
  Threads(count).run(count, worth_sharing, [&](std::size_t, std::size_t thread) {
    for (++arrived; arrived < count;) std::this_thread::yield();
    body(thread);
  });
}

Model fit_with_threads(const Dataset& data, Options options, int n_jobs) {
  options.n_jobs = n_jobs;
  return train(data, options);
}

/// The quota in a mock file system.
std::optional<std::size_t> quota_given(const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("cgroups-" + std::to_string(platform::process_id()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const auto quota = cgroup_quota(root.string());
  fs::remove_all(root);
  return quota;
}

}  // namespace

TEST_CASE("the pool runs each task once, as jobs change size and workers fall asleep") {
  Dice dice(0);
  for (int job = 0; job < 1000; ++job) {
    const int n_jobs = dice.pick({1, 2, 3, 8});
    REQUIRE(runs_each_task_once(n_jobs, dice.pick({0, 1, 2, 7, 500})));
    if (job % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

TEST_CASE("an exception on any thread reaches the caller, and the pool goes on") {
  for (const std::size_t thrower : {0, 1, 2}) {
    const auto body = [&](std::size_t thread) {
      if (thread >= thrower) throw std::bad_alloc();
    };
    CHECK_THROWS_AS(on_every_thread(3, body), std::bad_alloc);
    CHECK(runs_each_task_once(3, 100));
  }
}

TEST_CASE("the caller can be interrupted while it waits for a worker") {
  std::atomic<bool> started = false, interrupted = false;
  Threads threads(2, [&] {
    if (started && !interrupted.exchange(true)) throw std::runtime_error("interrupted");
  });
  const auto body = [&](std::size_t, std::size_t thread) {
    if (thread == 1) started = true;
    while (thread == 1 ? !interrupted : !started) std::this_thread::yield();
  };
  CHECK_THROWS_AS(threads.run(2, 1'000'000, body), std::runtime_error);
  CHECK(runs_each_task_once(2, 100));
}

TEST_CASE("the least quota of a control group and its ancestors counts") {
  CHECK(!quota_given({}));
  CHECK(!quota_given({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}}));
  CHECK(quota_given({{"sys/fs/cgroup/cpu.max", "150000 100000"}}) == 2);
  CHECK(quota_given({{"proc/self/cgroup", "0::/a/b/c"},
                     {"sys/fs/cgroup/a/cpu.max", "300000 100000"},
                     {"sys/fs/cgroup/a/b/cpu.max", "800000 100000"},
                     {"sys/fs/cgroup/a/b/c/cpu.max", "max 100000"},
                     {"sys/fs/cgroup/a/other/cpu.max", "100000 100000"}}) == 3);
  // Version 1, in a container that has its own group mounted.
  CHECK(quota_given({{"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/x/job"},
                     {"proc/self/mountinfo",
                      "9 8 0:7 /docker/x /groups rw shared:3 - cgroup cgroup rw,cpu,cpuacct"},
                     {"groups/cpu.cfs_quota_us", "-1"},
                     {"groups/cpu.cfs_period_us", "100000"},
                     {"groups/job/cpu.cfs_quota_us", "400000"},
                     {"groups/job/cpu.cfs_period_us", "100000"}}) == 4);
}

TEST_CASE("a lazy value is made once, and again if making it failed") {
  Lazy<int> lazy;
  CHECK_THROWS_AS(lazy.get([]() -> int { throw std::bad_alloc(); }), std::bad_alloc);
  std::atomic<int> made = 0, sum = 0;
  on_every_thread(3, [&](std::size_t) { sum += lazy.get([&] { return ++made; }); });
  CHECK(made == 1);
  CHECK(sum == 3);
}

#ifndef _WIN32
TEST_CASE("a child that is forked while a lazy value is being made makes its own") {
  Lazy<int> lazy;
  std::atomic<bool> begun = false, forked = false;
  std::thread maker([&] {
    lazy.get([&] {
      for (begun = true; !forked;) std::this_thread::yield();
      return 1;
    });
  });
  while (!begun) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(lazy.get([] { return 2; }) == 2 ? 0 : 1);
  }
  forked = true;
  maker.join();
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
#endif

TEST_CASE("each thread has its own scratch space, which ends with the thread") {
  const auto token = std::make_shared<int>();
  const auto own = [] { return &per_thread<std::shared_ptr<int>, struct Token>(); };
  std::thread([&] {
    *own() = token;
    CHECK(token.use_count() == 2);
  }).join();
  CHECK(*own() == nullptr);
  // On Windows, `join` may return just before the thread's last clean-up.
  while (token.use_count() > 1) std::this_thread::yield();
}

TEST_CASE("a task can start a job of its own") {
  std::atomic<int> finished = 0;
  on_every_thread(3, [&](std::size_t) { finished += runs_each_task_once(3, 100); });
  CHECK(finished == 3);
}

TEST_CASE("the number of threads changes no bit of a model or a score") {
  const Sample sample(6000, 20, 3);
  const SparseCopy sparse(sample, Matrix::Layout::csr);
  for (const Algorithm algorithm : every<Algorithm>())
    for (const Matrix& x : {sample.matrix(), sparse.matrix}) {
      INFO(std::string(name_of(algorithm)));
      const Options options = options_for(algorithm, x.layout == Matrix::Layout::dense ? 4 : 1, 3);
      const Model model = fit_with_threads(sample.dataset(x), options, 3);
      CHECK(identical(model, fit_with_threads(sample.dataset(x), options, 1)));
      const Predictor predictor(model);
      CHECK(predictor.raw_score(x, {3, {}}) == predictor.raw_score(x, {1, {}}));
    }
}

TEST_CASE("neither threads nor sparse rows change a model whose nodes are sifted") {
  const Sample sample(1500, 17, 40);
  const SparseCopy sparse(sample, Matrix::Layout::csr);
  for (const Algorithm algorithm : {Algorithm::samme, Algorithm::forest, Algorithm::r2})
    for (const Criterion criterion : {Criterion::gini, Criterion::entropy}) {
      Options options = options_for(algorithm, 8, 2);
      options.categorical_features.clear();
      options.criterion = criterion;
      const Model model = fit_with_threads(sample.dataset(), options, 1);
      CHECK(identical(model, fit_with_threads(sample.dataset(), options, 3)));
      CHECK(identical(model, fit_with_threads(sample.dataset(sparse.matrix), options, 3)));
    }
}

TEST_CASE("callers that train and predict at the same time get their own answers") {
  const Sample sample(3000, 17, 2);
  const Options options = options_for(Algorithm::gentle, 3);
  const Predictor shared(fit_with_threads(sample.dataset(), options, 1));
  const std::vector<double> expected = shared.predict_proba(sample.matrix());
  const auto work = [&] {
    bool same = true;
    for (int turn = 0; turn < 3; ++turn) {
      same &= identical(fit_with_threads(sample.dataset(), options, 2), shared.model());
      same &= shared.predict_proba(sample.matrix(), {2, {}}) == expected;
    }
    return same;
  };
  std::vector<std::future<bool>> callers;
  while (callers.size() < 4) callers.push_back(std::async(std::launch::async, work));
  for (auto& caller : callers) CHECK(caller.get());
}

#ifndef _WIN32
TEST_CASE("a forked child has workers of its own, and trains the same model") {
  const Sample sample(3000, 17, 2);
  const Options options = options_for(Algorithm::samme);
  const Model model = fit_with_threads(sample.dataset(), options, 3);
  on_every_thread(3, [](std::size_t) {});
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(120);
    on_every_thread(3, [](std::size_t) {});
    _exit(identical(model, fit_with_threads(sample.dataset(), options, 3)) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(identical(model, fit_with_threads(sample.dataset(), options, 3)));
}
#endif

}  // namespace adaboost_cpp::tests
