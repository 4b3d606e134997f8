#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "sim/router/core/message.hpp"

namespace smfsim::services {

// The rest of a large message on its way to one connection. It goes out in pieces from the one shared copy, so that
// memory does not grow with the number of subscribers. Nothing else may be written until it is done.
class LargePayload {
 public:
  static constexpr std::size_t least_bytes = 65'536;

  // `bytes` lie within the message.
  void start(router::MessagePtr message, std::string_view bytes) {
    message_ = std::move(message);
    rest_ = bytes;
  }

  [[nodiscard]] bool is_done() const { return !message_; }

  // True once all of it has been appended.
  bool append_to(std::string& out, std::size_t enough_bytes) {
    if (!message_) return true;
    const std::string_view piece = rest_.substr(0, enough_bytes - std::min(enough_bytes, out.size()));
    out += piece;
    rest_.remove_prefix(piece.size());
    if (rest_.empty()) message_.reset();
    return rest_.empty();
  }

 private:
  router::MessagePtr message_;
  std::string_view rest_;
};

}  // namespace smfsim::services
