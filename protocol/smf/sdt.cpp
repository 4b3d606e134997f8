#include "protocol/smf/sdt.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>

namespace smfsim::smf::sdt {
namespace {

enum class Type : std::uint8_t {
  null,
  boolean,
  integer,
  unsigned_integer,
  floating,
  character,
  bytes,
  string,
  destination,
  smf_message,
  map,
  stream
};

Parsed<Value> read_value(Reader& reader, int depth);

template <class T8, class T16, class T32, class T64>
Parsed<Value> read_integer(std::string_view data) {
  const std::uint64_t bits = read_number(data);
  switch (data.size()) {
    case 1: return Value{static_cast<T8>(bits)};
    case 2: return Value{static_cast<T16>(bits)};
    case 4: return Value{static_cast<T32>(bits)};
    case 8: return Value{static_cast<T64>(bits)};
    default: return Malformed{fmt::format("an SDT integer of {} bytes", data.size())};
  }
}

Parsed<Value> read_container(Type type, std::string_view data, int depth) {
  if (depth >= max_depth) return Malformed{fmt::format("SDT containers nested more than {} deep", max_depth)};
  Stream items;
  items.reserve(std::min<std::size_t>(data.size() / 2, 8));
  for (Reader reader(data); !reader.at_end();) {
    auto item = read_value(reader, depth + 1);
    if (!item) return item;
    items.push_back(*std::move(item));
  }
  if (type == Type::stream) return Value{std::move(items)};
  Map map;
  map.reserve(items.size() / 2);
  for (std::size_t i = 0; i < items.size(); i += 2) {
    auto* key = std::get_if<std::string>(&items[i].held);
    if (key == nullptr || i + 1 == items.size()) return Malformed{"an SDT map is not pairs of a string and a value"};
    map.push_back({std::move(*key), std::move(items[i + 1])});
  }
  return Value{std::move(map)};
}

Parsed<Value> read_value(Reader& reader, int depth) {
  const unsigned tag = reader.byte();
  const std::size_t length_size = (tag & 3U) + 1;
  const auto data = reader.take_counted(reader.number(length_size), 1 + length_size);
  if (reader.failed()) return Malformed{"an SDT value runs past the end of its container"};
  switch (const auto type = static_cast<Type>(tag >> 2U)) {
    case Type::null: return Value{};
    case Type::boolean: return Value{read_number(data) != 0};
    case Type::integer: return read_integer<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(data);
    case Type::unsigned_integer: return read_integer<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(data);
    case Type::floating:
      if (data.size() == 4) return Value{std::bit_cast<float>(static_cast<std::uint32_t>(read_number(data)))};
      if (data.size() == 8) return Value{std::bit_cast<double>(read_number(data))};
      return Malformed{fmt::format("an SDT float of {} bytes", data.size())};
    case Type::character: return Value{static_cast<char16_t>(read_number(data))};
    case Type::bytes:
    case Type::smf_message: return Value{Bytes{std::string(data)}};
    case Type::string: return Value{std::string(read_text(data))};
    case Type::destination:
      if (data.empty()) return Malformed{"an empty SDT destination"};
      return Value{Destination{std::string(read_text(data.substr(1))), data.front() != 0}};
    case Type::map:
    case Type::stream: return read_container(type, data, depth);
  }
  return Malformed{fmt::format("unknown SDT type {}", tag >> 2U)};
}

// Containers always get a four-byte length, as the clients write them.
std::string tagged(Type type, std::string_view data) {
  const std::size_t length_size = type >= Type::map || data.size() + 2 > 0xff ? 4 : 1;
  std::string out(1, static_cast<char>((static_cast<unsigned>(type) << 2U) | (length_size - 1)));
  append_number(out, 1 + length_size + data.size(), length_size);
  return out.append(data);
}

struct Encoder {
  std::string operator()(std::monostate) const { return tagged(Type::null, {}); }
  std::string operator()(bool value) const { return tagged(Type::boolean, number_bytes(value ? 1 : 0, 1)); }
  std::string operator()(char16_t value) const { return tagged(Type::character, number_bytes(value, 2)); }
  template <std::integral T>
  std::string operator()(T value) const {
    return tagged(std::is_signed_v<T> ? Type::integer : Type::unsigned_integer,
                  number_bytes(static_cast<std::make_unsigned_t<T>>(value), sizeof(T)));
  }
  std::string operator()(float value) const {
    return tagged(Type::floating, number_bytes(std::bit_cast<std::uint32_t>(value), 4));
  }
  std::string operator()(double value) const {
    return tagged(Type::floating, number_bytes(std::bit_cast<std::uint64_t>(value), 8));
  }
  std::string operator()(const std::string& value) const { return tagged(Type::string, text_bytes(value)); }
  std::string operator()(const Bytes& value) const { return tagged(Type::bytes, value.bytes); }
  std::string operator()(const Destination& value) const {
    return tagged(Type::destination, number_bytes(value.is_queue ? 1 : 0, 1) + text_bytes(value.name));
  }
  std::string operator()(const Map& map) const {
    std::string data;
    for (const auto& [key, value] : map) (data += (*this)(key)) += encode(value);
    return tagged(Type::map, data);
  }
  std::string operator()(const Stream& stream) const {
    std::string data;
    for (const Value& value : stream) data += encode(value);
    return tagged(Type::stream, data);
  }
};

}  // namespace

bool Value::operator==(const Value& other) const { return held == other.held; }

const Value* find(const Map& map, std::string_view key) {
  const auto found = std::ranges::find(map, key, &MapEntry::key);
  return found == map.end() ? nullptr : &found->value;
}

Parsed<Value> decode(std::string_view bytes) {
  Reader reader(bytes);
  return read_value(reader, 0);
}

std::string encode(const Value& value) { return std::visit(Encoder{}, value.held); }

}  // namespace smfsim::smf::sdt
