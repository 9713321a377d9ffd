#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace opwright::toolchain {

// Where standard error is a terminal, a line there says what goes on and for how long, until this
// ends. Of several only the first shows. Thread-safe.
class Progress {
 public:
  explicit Progress(std::string activity, size_t steps = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

 private:
  class Line;
  std::unique_ptr<Line> line_;
};

// As the one of process.h, and shows how far it is.
void run_jobs(const std::string& activity, size_t count, const std::function<void(size_t)>& job);

// To standard error, in the place of any such line.
void print_message(std::string_view text);

}  // namespace opwright::toolchain
