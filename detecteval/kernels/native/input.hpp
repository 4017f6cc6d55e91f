// Bytes in memory, or a file that is opened once, so that all threads see the same one even if another takes its name.
#pragma once

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>

#if __has_include(<unistd.h>) && !defined(_WIN32)
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#else
#include <fstream>
#include <mutex>
#endif

namespace detecteval {

// One that cannot be opened is empty. `read` returns how many bytes there were.
#if __has_include(<unistd.h>) && !defined(_WIN32)
class File {
 public:
  explicit File(const std::filesystem::path& path) : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  File(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }
  size_t size() const { return static_cast<size_t>(std::max<off_t>(::lseek(descriptor_, 0, SEEK_END), 0)); }
  size_t read(size_t offset, size_t length, char* out) const {
    size_t got = 0;
    while (got < length) {
      const ssize_t more = ::pread(descriptor_, out + got, length - got, static_cast<off_t>(offset + got));
      if (more == 0 || (more < 0 && errno != EINTR)) break;
      got += static_cast<size_t>(std::max<ssize_t>(more, 0));
    }
    return got;
  }

 private:
  const int descriptor_;
};
#else
class File {
 public:
  explicit File(const std::filesystem::path& path) : stream_(path, std::ios::binary) {}
  size_t size() const { return static_cast<size_t>(std::max<std::streamoff>(stream_.seekg(0, std::ios::end).tellg(), 0)); }
  size_t read(size_t offset, size_t length, char* out) const {
    std::lock_guard<std::mutex> guard(lock_);
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset)).read(out, static_cast<std::streamsize>(length));
    return static_cast<size_t>(stream_.gcount());
  }

 private:
  mutable std::ifstream stream_;
  mutable std::mutex lock_;
};
#endif

class Input {
 public:
  Input(const char* bytes, size_t size) : bytes_(bytes), size_(size) {}
  explicit Input(const std::filesystem::path& path) : file_(path), size_(file_->size()) {}

  size_t size() const { return size_; }
  size_t read(size_t offset, size_t length, char* out) const {
    return file_ ? file_->read(offset, length, out) : (std::memcpy(out, bytes_ + offset, length), length);
  }

 private:
  const char* bytes_ = nullptr;
  std::optional<File> file_;
  size_t size_;
};

}  // namespace detecteval
