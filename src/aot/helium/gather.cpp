#include "aot/helium/kernels.h"

namespace opwright::aot::helium {
namespace {

constexpr int64_t kMostCopies = 4;

// Eight or four bytes fill a vector of wider lanes. Other lengths need a predicate.
Access access_of(std::string_view mnemonic, int32_t bytes) {
  const bool is_whole = bytes == kVectorBytes || bytes == 8 || bytes == 4;
  const std::string_view type = bytes == 8 ? "u16" : bytes == 4 ? "u32" : "u8";
  return {mnemonic, mnemonic == "vstrb" ? type.substr(1) : type, !is_whole};
}

// Padding is stored from q0.
void write_pieces(Code& code, const Gather& gather, std::string_view count, bool copies) {
  const int32_t chunks = (gather.piece_bytes - 1) / kVectorBytes;  // before the last
  const int32_t passed = chunks * kVectorBytes;
  const auto move = [&](int32_t bytes, int64_t from_step, int64_t to_step) {
    if (copies) code.access(access_of("vldrb", bytes), 1, "r1", from_step);
    code.access(access_of("vstrb", bytes), copies ? 1 : 0, "r0", to_step);
  };
  const int start = code.fresh_label();
  const int end = code.fresh_label();
  code("wls lr, {}, {}f", count, end);
  code("{}:", start);
  code.repeat(chunks, kMostCopies, "r2", [&] { move(kVectorBytes, kVectorBytes, kVectorBytes); });
  move(gather.piece_bytes - passed, gather.from_step - passed, gather.to_step - passed);
  code("le lr, {}b", start);
  code("{}:", end);
}

}  // namespace

std::string define_gather(firmware::Operation& operation, const Gather& gather) {
  const int32_t last_bytes = (gather.piece_bytes - 1) % kVectorBytes + 1;
  Code code;
  code("push {{r4, lr}}");
  if (access_of("vldrb", last_bytes).is_predicated) {
    code.set("r4", last_bytes);
    code("vctp.8 r4");
  }
  if (gather.padding) {
    code("vmov.i8 q0, #{}", *gather.padding & 0xff);
    write_pieces(code, gather, "r2", false);
  }
  write_pieces(code, gather, "r3", true);
  if (gather.padding) {
    code("ldr r2, [sp, #8]");
    write_pieces(code, gather, "r2", false);
  }
  code("pop {{r4, pc}}");
  return code.define(
      operation, fmt::format("Spreads {} bytes of each pixel over a strip.", gather.piece_bytes),
      fmt::format("gather_{}", gather.piece_bytes),
      {"int8_t* to", "const int8_t* from", "int32_t before", "int32_t inside", "int32_t after"});
}

}  // namespace opwright::aot::helium
