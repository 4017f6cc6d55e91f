// Works through scanners on a thread of its own, which never waits for Python's lock.
#pragma once

#include "scan_coco.hpp"

namespace detecteval {

// The scanners must outlive it.
class ScanAhead {
 public:
  ScanAhead(std::vector<CocoScanner*> scanners, size_t threads) : scanners_(std::move(scanners)) {
    try {
      thread_ = std::thread([this, threads] { work(threads); });
    } catch (const std::system_error&) {
      // No thread can be had, so `finish` does it all.
    }
  }
  ScanAhead(const ScanAhead&) = delete;
  ~ScanAhead() { stop(); }

  void stop() {
    if (!thread_.joinable()) return;
    for (CocoScanner* scanner : scanners_) scanner->abandon();
    thread_.join();
  }

 private:
  void work(size_t threads) {
    interruptible = false;
    for (CocoScanner* scanner : scanners_) {
      try {
        scanner->work(threads);
      } catch (const std::bad_alloc&) {
        // The scan then declines, and the reader meets the shortage itself.
      }
    }
  }

  const std::vector<CocoScanner*> scanners_;
  std::thread thread_;
};

}  // namespace detecteval
