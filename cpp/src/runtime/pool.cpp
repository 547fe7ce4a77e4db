#include "runtime/pool.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/affinity.hpp"
#include "runtime/cores.hpp"
#include "runtime/platform.hpp"

namespace adaboost_cpp {
namespace {

using Clock = std::chrono::steady_clock;

// Spins for a moment, then lets whoever else wants this core have it.
template <class Ready>
bool spin_until(Ready ready, Clock::duration patience) {
  const auto deadline = Clock::now() + patience;
  do {
    for (int turn = 0; turn < 128; ++turn) {
      if (ready()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    std::this_thread::yield();
  } while (Clock::now() < deadline);
  return false;
}

class Pool {
 public:
  bool run(const Job& job) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    start_workers(job.threads - 1);
    job_ = job;
    failed_.store(false, std::memory_order_relaxed);
    unfinished_.store(job.tasks, std::memory_order_relaxed);
    // The same thread starts on the same tasks in every job, so their data stays in its cache.
    for (std::size_t thread = 0; thread < job.threads; ++thread) {
      const auto edge = [&](std::size_t k) {
        return (job.tasks * k + job.threads - 1) / job.threads;
      };
      shares_[thread].word.store(job.threads << 48 | edge(thread + 1) << 24 | edge(thread),
                                 std::memory_order_release);
    }
    announcement_.store((++jobs_ << 16) | job.threads);
    for (std::size_t thread = 1; thread < job.threads; ++thread) {
      Sleeper& sleeper = sleepers_[thread];
      if (!sleeper.asleep.load()) continue;
      const std::lock_guard lock(sleeper.mutex);
      sleeper.wake.notify_one();
    }
    work(0, job.threads);
    const auto done = [&] { return unfinished_.load(std::memory_order_acquire) == 0; };
    while (!spin_until(done, std::chrono::milliseconds(2))) {
      attempt([&] { job.poll(job.context); });
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    const std::exception_ptr error = std::exchange(error_, nullptr);
    busy_.store(false, std::memory_order_release);
    if (error) std::rethrow_exception(error);
    return true;
  }

 private:
  // The job's thread count, the end and the start of a range of tasks, in 16, 24 and 24 bits.
  // One word, so that a worker that wakes late can only claim what is its to run.
  struct alignas(64) Share {
    std::atomic<std::uint64_t> word{0};
  };

  // Each worker has its own, so that a job wakes only those that it can use.
  struct alignas(64) Sleeper {
    std::atomic<bool> asleep{false};
    std::mutex mutex;
    std::condition_variable wake;
  };

  void start_workers(std::size_t workers) {
    try {
      for (; workers_ < workers; ++workers_) {
        std::thread worker(&Pool::serve, this, workers_ + 1);
        allow_usable_cores(worker);
        worker.detach();
      }
    } catch (const std::exception&) {
      // The threads that exist take over the missing ones' shares.
    }
  }

  void serve(std::size_t thread) {
    for (std::uint64_t seen = 0;;) {
      const auto wanted = [&] {
        const std::uint64_t latest = announcement_.load();
        return latest != seen && thread < (latest & 0xffff);
      };
      if (!spin_until(wanted, std::chrono::microseconds(300))) {
        Sleeper& sleeper = sleepers_[thread];
        std::unique_lock lock(sleeper.mutex);
        sleeper.asleep = true;
        sleeper.wake.wait(lock, wanted);
        sleeper.asleep = false;
      }
      seen = announcement_.load();
      work(thread, seen & 0xffff);
    }
  }

  // Takes the thread's own tasks from the front, then other threads' from the back.
  void work(std::size_t thread, std::size_t threads) {
    constexpr std::uint64_t field = (1 << 24) - 1;
    for (std::size_t offset = 0; offset < threads; ++offset) {
      auto& share = shares_[(thread + offset) % threads].word;
      for (std::uint64_t word = share.load(std::memory_order_relaxed);;) {
        const std::uint64_t begin = word & field;
        const std::uint64_t end = word >> 24 & field;
        if (begin == end || thread >= word >> 48) break;
        const std::uint64_t rest = offset == 0 ? word + 1 : word - (1 << 24);
        if (!share.compare_exchange_weak(word, rest, std::memory_order_acquire)) continue;
        execute(offset == 0 ? begin : end - 1, thread);
        word = rest;
      }
    }
  }

  void execute(std::size_t task, std::size_t thread) {
    attempt([&] { job_.run(job_.context, task, thread); });
    unfinished_.fetch_sub(1, std::memory_order_release);
  }

  // Keeps the job's first exception for the caller, and skips all that comes after it.
  template <class Step>
  void attempt(Step step) {
    try {
      if (!failed_.load(std::memory_order_relaxed)) step();
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  std::array<Share, max_threads> shares_;
  alignas(64) std::atomic<std::uint64_t> announcement_{0};
  Job job_{};
  std::atomic<bool> failed_{false};
  alignas(64) std::atomic<std::size_t> unfinished_{0};
  alignas(64) std::atomic<bool> busy_{false};
  std::uint64_t jobs_ = 0;
  std::size_t workers_ = 0;
  std::exception_ptr error_;
  std::array<Sleeper, max_threads> sleepers_;
};

// Never destroyed, since its workers outlive main. A forked child has none of them, and so
// abandons the pool for a new one.
std::atomic<Pool*> current_pool{nullptr};
[[maybe_unused]] const bool fork_hook = platform::after_fork([] { current_pool = nullptr; });

}  // namespace

bool run_on_pool(const Job& job) {
  Pool* pool = current_pool.load();
  if (!pool) {
    Pool* fresh = new Pool;
    if (current_pool.compare_exchange_strong(pool, fresh))
      pool = fresh;
    else
      delete fresh;
  }
  return pool->run(job);
}

}  // namespace adaboost_cpp
