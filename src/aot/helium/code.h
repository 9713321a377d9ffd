// The idioms that the Helium kernels are written in.
#pragma once

#include <functional>

#include "aot/assembly.h"
#include "firmware/operation.h"

namespace opwright::aot::helium {

inline constexpr int32_t kVectorBytes = 16;

// A load or a store, as {"vldrb", "s16"}. One that widens or narrows needs a pointer in r0 to r7.
struct Access {
  std::string_view mnemonic;
  std::string_view type;
  bool is_predicated = false;  // it touches only the lanes of the last vctp; others load as zero
};

class Code : public Assembly {
 public:
  // All may change the flags, since those forms are shorter.
  void set(std::string_view to, int32_t value);
  // Modulo 2^32.
  void add(std::string_view to, std::string_view from, int64_t value);
  // Accesses what `pointer` points at, and then adds `step` to it.
  void access(const Access& how, int vector, std::string_view pointer, int64_t step);
  // With at most `most_copies` of the body in a loop. With "lr" that is a low-overhead one.
  void repeat(int64_t count, int64_t most_copies, std::string_view counter,
              const std::function<void()>& body);
  int fresh_label() { return ++labels_; }

  // Through define_once.
  std::string define(firmware::Operation& operation, std::string_view comment,
                     std::string_view stem, const std::vector<std::string>& parameters) const;

 private:
  int labels_ = 0;
};

// Returns the function's name, ow_<stem>_<hash>: layers that need the same text share it.
std::string define_once(firmware::Operation& operation, std::string_view stem,
                        const std::function<std::string(std::string_view name)>& text);

}  // namespace opwright::aot::helium
