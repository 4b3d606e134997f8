#include "sim/broker/user_log.hpp"

#include <fmt/format.h>

#include <utility>

namespace smfsim::detail {

UserLog::UserLog(std::function<void(std::string_view)> write) {
  if (!write) return;
  write_ = [shared = std::make_shared<decltype(write)>(std::move(write))](std::string_view line) {
    try {
      (*shared)(line);
    } catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere else to log.
    }
  };
}

void UserLog::go_live() {
  constexpr std::size_t max_waiting_bytes = std::size_t{1} << 20U;
  const std::scoped_lock locked(mutex_);
  if (!write_ || writer_) return;
  writer_ = std::make_unique<platform::BackgroundWriter>(
      [write = write_](std::string_view line) {
        write(line);
        return true;
      },
      max_waiting_bytes, platform::WriterOptions{.describe_dropped = [](std::uint64_t count) {
        return fmt::format("{} log lines were dropped, because the log was not being read", count);
      }});
  for (std::string& line : std::exchange(lines_, {})) writer_->add(std::move(line));
}

void UserLog::add(std::string_view line) {
  if (!write_) return;
  const std::scoped_lock locked(mutex_);
  writer_ ? writer_->add(std::string(line)) : void(lines_.emplace_back(line));
  has_news_ = true;
}

void UserLog::write_news() {
  constexpr std::chrono::milliseconds patience(50);
  const std::scoped_lock in_turn(writing_);
  std::unique_lock locked(mutex_);
  has_news_ = false;
  platform::BackgroundWriter* writer = writer_.get();
  const auto lines = std::exchange(lines_, {});
  locked.unlock();
  for (const std::string& line : lines) write_(line);
  if (writer != nullptr) writer->flush(patience);
}

}  // namespace smfsim::detail
