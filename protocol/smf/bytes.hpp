#pragma once

#include <array>
#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include "protocol/text/result.hpp"

// Big-endian integers and NUL-terminated strings: the stuff of every SMF structure.
namespace smfsim::smf {

struct Malformed {
  std::string reason;
};
template <class T>
using Parsed = boost::system::result<T, Malformed>;

[[gnu::always_inline]] inline std::uint64_t read_number(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = (value << 8U) | static_cast<unsigned char>(byte);
  return value;
}

// Clients differ, field by field, in whether they send the NUL.
inline std::string_view read_text(std::string_view bytes) {
  if (bytes.ends_with('\0')) bytes.remove_suffix(1);
  return bytes;
}

inline void append_number(std::string& out, std::uint64_t value, std::size_t size) {
  std::array<char, 8> bytes{};
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(value >> (8 * (size - 1 - i)));
  out.append(bytes.data(), size);
}

inline std::string number_bytes(std::uint64_t value, std::size_t size) {
  std::string bytes;
  append_number(bytes, value, size);
  return bytes;
}

inline std::string text_bytes(std::string_view text) { return std::string(text) + '\0'; }

// Reading past the end gives nothing and sets `failed`, so a parser checks once, when it is done.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) return fail();
    const std::string_view taken(rest_.begin(), rest_.begin() + size);
    rest_.remove_prefix(size);
    return taken;
  }
  // Inlined, a size that is a constant makes this a few instructions.
  [[gnu::always_inline]] std::uint64_t number(std::size_t size) {
    if (size > rest_.size()) return fail(), 0;
    const std::uint64_t value = size == 4
                                    ? boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(rest_.data()))
                                    : read_number({rest_.begin(), rest_.begin() + size});
    rest_.remove_prefix(size);
    return value;
  }
  [[gnu::always_inline]] std::uint8_t byte() { return static_cast<std::uint8_t>(number(1)); }

  // The value that follows a length which counts `overhead` bytes already read.
  std::string_view take_counted(std::uint64_t length, std::size_t overhead) {
    return length < overhead ? fail() : take(length - overhead);
  }

  // The value after a parameter's id: a one-byte length, or a zero and a four-byte length.
  std::string_view take_short_or_long() {
    const std::uint8_t length = byte();
    return length != 0 ? take_counted(length, 2) : take_counted(number(4), 6);
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  std::string_view fail() {
    failed_ = true;
    rest_ = {};
    return {};
  }

  std::string_view rest_;
  bool failed_ = false;
};

inline void append_short_or_long_length(std::string& out, std::size_t value_size) {
  if (value_size + 2 <= 0xff) {
    out += static_cast<char>(value_size + 2);
  } else {
    append_number(out, value_size + 6, 5);
  }
}

}  // namespace smfsim::smf
