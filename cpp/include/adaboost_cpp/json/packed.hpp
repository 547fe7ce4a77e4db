// A long array is stored as its little-endian bytes in base64 (RFC 4648), which is several times
// quicker to read than decimal numbers. nlohmann/json has no base64.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace adaboost_cpp::json::detail {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Packed arrays are copied as they are.");

inline constexpr std::size_t longest_plain_array = 256;
inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

template <class T>
std::string pack(const std::vector<T>& array) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(array.data());
  const std::size_t size = array.size() * sizeof(T);
  std::string text((size + 2) / 3 * 4, '=');
  for (std::size_t first = 0; first < size; first += 3) {
    const std::size_t count = std::min<std::size_t>(3, size - first);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < count; ++k)
      group |= std::uint32_t{bytes[first + k]} << (16 - 8 * k);
    for (std::size_t k = 0; k <= count; ++k)
      text[first / 3 * 4 + k] = base64_digits[group >> (18 - 6 * k) & 63];
  }
  return text;
}

/// Returns false unless the text is base64 for a whole number of entries.
template <class T>
bool unpack(std::string_view text, std::vector<T>& array) {
  if (text.size() % 4 != 0) return false;
  for (int k = 0; k < 2 && !text.empty() && text.back() == '='; ++k) text.remove_suffix(1);
  const std::size_t size = text.size() * 3 / 4;
  if (size % sizeof(T) != 0) return false;
  std::array<std::uint8_t, 256> value_of;
  value_of.fill(64);
  for (std::uint8_t k = 0; k < 64; ++k) value_of[static_cast<unsigned char>(base64_digits[k])] = k;
  array.resize(size / sizeof(T));
  auto* bytes = reinterpret_cast<unsigned char*>(array.data());
  std::uint32_t pending = 0, bits = 0;
  for (const char digit : text) {
    const std::uint8_t value = value_of[static_cast<unsigned char>(digit)];
    if (value == 64) return false;
    pending = pending << 6 | value;
    if ((bits += 6) >= 8) *bytes++ = static_cast<unsigned char>(pending >> (bits -= 8));
  }
  return true;
}

}  // namespace adaboost_cpp::json::detail
