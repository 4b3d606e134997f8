#include "protocol/smf/frame.hpp"

#include <fmt/format.h>

#include "protocol/text/encoding.hpp"

namespace smfsim::smf {
namespace {

constexpr unsigned lightweight_flag = 0x20;

[[gnu::always_inline]] inline Header read_header(Reader& reader) {
  const unsigned flags = reader.byte();
  return {.protocol = static_cast<Protocol>(reader.byte() & 0x3fU),
          .discard_indication = (flags & 0x80U) != 0,
          .eliding_eligible = (flags & 0x40U) != 0,
          .deliver_to_one = (flags & 0x20U) != 0,
          .guaranteed = (flags & 0x10U) != 0,
          .dmq_eligible = (flags & 0x08U) != 0,
          .class_of_service = static_cast<std::uint8_t>(reader.byte() >> 4U),
          .hops = reader.byte()};
}

bool are_well_formed(std::string_view parameters) {
  Reader reader(parameters);
  while (!reader.at_end()) read_parameter(reader);
  return !reader.failed();
}

[[gnu::cold, gnu::noinline]] Malformed not_smf(std::string_view bytes) {
  if (bytes.starts_with("AMQP")) return {"it is AMQP, which has a port of its own"};
  return {fmt::format("not an SMF version 3 frame: it starts with {}", text::to_hex(bytes.substr(0, 12)))};
}

[[gnu::cold, gnu::noinline]] Malformed wrong_lengths(std::uint64_t header, std::uint64_t total) {
  if (header < fixed_header_bytes || header > total)
    return {fmt::format("header length {} does not fit a frame of {} bytes", header, total)};
  if (header > max_header_bytes)
    return {fmt::format("header length {} is over the limit of {}", header, max_header_bytes)};
  return {fmt::format("frame length {} is over the limit of {}", total, max_frame_bytes)};
}

void append_id_and_length(std::string& out, ParameterId id, std::size_t value_size) {
  const auto number = static_cast<unsigned>(id);
  if ((number & lightweight_flag) != 0) {
    out += static_cast<char>(lightweight_flag | ((number & 7U) << 2U) | value_size);
  } else {
    out += static_cast<char>(number);
    append_short_or_long_length(out, value_size);
  }
}

}  // namespace

Parameter read_parameter(Reader& reader) {
  const auto start = reader.rest();
  const unsigned first = reader.byte();
  Parameter parameter{};
  if ((first & lightweight_flag) != 0) {
    parameter.id = static_cast<ParameterId>(lightweight_flag | ((first >> 2U) & 7U));
    parameter.value = reader.take(first & 3U);
  } else {
    parameter.id = static_cast<ParameterId>(first & 0x1fU);
    if (parameter.id != ParameterId::padding) parameter.value = reader.take_short_or_long();
  }
  parameter.encoded = start.substr(0, start.size() - reader.rest().size());
  return parameter;
}

std::optional<std::string_view> find_parameter(std::string_view parameters, ParameterId id) {
  for (Reader reader(parameters); !reader.at_end();) {
    if (const auto parameter = read_parameter(reader); parameter.id == id) return parameter.value;
  }
  return std::nullopt;
}

std::string_view find_extended_parameter(std::string_view parameters, unsigned id) {
  constexpr std::array<std::size_t, 5> fixed_sizes{0, 1, 2, 4, 8};
  for (Reader reader(find_parameter(parameters, ParameterId::extended).value_or("")); !reader.at_end();) {
    const auto tag = reader.number(2) & 0x7fffU;
    const std::size_t mode = tag >> 12U;
    const auto value = mode < fixed_sizes.size() ? reader.take(fixed_sizes[mode])
                                                 : reader.take_counted(reader.number(mode - 4), mode - 2);
    if ((tag & 0xfffU) == id) return value;
  }
  return {};
}

void append_parameter(std::string& out, ParameterId id, std::string_view value) {
  append_id_and_length(out, id, value.size());
  out += value;
}

void append_number_parameter(std::string& out, ParameterId id, std::uint64_t value, std::size_t size) {
  append_id_and_length(out, id, size);
  append_number(out, value, size);
}

void append_text_parameter(std::string& out, ParameterId id, std::string_view text) {
  append_id_and_length(out, id, text.size() + 1);
  (out += text) += '\0';
}

FrameWriter::FrameWriter(std::string& out, const Header& header) : out_(&out), start_(out.size()) {
  std::array<char, fixed_header_bytes> bytes{};
  write_header_start(bytes.data(), header);
  out.append(bytes.data(), bytes.size());
}

void FrameWriter::finish(std::string_view body) {
  finish_before(body.size());
  *out_ += body;
}

void FrameWriter::finish_before(std::size_t body_bytes) {
  write_header_lengths(&(*out_)[start_], out_->size() - start_, body_bytes);
}

void Framer::feed(std::string_view bytes) { unread_ = partial_.empty() ? bytes : std::string_view(partial_ += bytes); }

[[gnu::noinline]] void Framer::keep_remainder() {
  if (unread_.size() != partial_.size() || partial_.empty()) {
    std::string remainder(unread_);  // A fresh string, so that a large frame's buffer is given back.
    partial_.swap(remainder);
  }
  unread_ = partial_;
}

[[gnu::flatten]] Parsed<std::optional<Frame>> Framer::next() {
  if (!unread_.empty() && (static_cast<unsigned char>(unread_.front()) & 7U) != frame_version) return not_smf(unread_);
  if (unread_.size() < fixed_header_bytes) return keep_remainder(), std::nullopt;

  Reader reader(unread_);
  Frame frame{.header = read_header(reader)};
  const auto header_length = reader.number(4);
  const auto total_length = reader.number(4);
  if (header_length < fixed_header_bytes || header_length > total_length || header_length > max_header_bytes ||
      total_length > max_frame_bytes) {
    return wrong_lengths(header_length, total_length);
  }
  if (unread_.size() < total_length) return keep_remainder(), std::nullopt;

  frame.parameters = reader.take(header_length - fixed_header_bytes);
  frame.body = reader.take(total_length - header_length);
  if (!are_well_formed(frame.parameters)) return Malformed{"a header parameter runs past the end of the header"};
  unread_ = reader.rest();
  return frame;
}

}  // namespace smfsim::smf
