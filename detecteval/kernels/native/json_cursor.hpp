// Steps through strict JSON. The text must end in at least 16 zero bytes, which stop every loop.
#pragma once

#include <string_view>

#include "number.hpp"

namespace detecteval {

constexpr size_t kPadding = 16;

// Each step returns false on anything but valid JSON, and leaves `p` at most kPadding bytes before the fault.
struct JsonCursor {
  const char* p;

  static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
  void skip_space() {
    while (static_cast<unsigned char>(*p) <= ' ' && is_space(*p)) ++p;
  }
  // Takes `mark` and the white space on both sides.
  bool take(char mark) {
    if (*p != mark) {
      skip_space();
      if (*p != mark) return false;
    }
    ++p;
    skip_space();
    return true;
  }
  template <size_t N>
  bool take_word(const char (&word)[N]) {
    static_assert(N - 1 <= kPadding);
    if (std::memcmp(p, word, N - 1) != 0) return false;
    p += N - 1;
    return true;
  }

  bool skip_string() {
    if (*p != '"') return false;
    for (++p;;) {
      const unsigned char c = static_cast<unsigned char>(*p);
      if (c == '"') return ++p, true;
      if (c == '\\') {
        if (!skip_escape()) return false;
      } else if (c >= 0x80) {
        if (!skip_utf8()) return false;
      } else if (c < 0x20) {
        return false;
      } else {
        ++p;
      }
    }
  }
  // A key with an escape could spell one that matters, so it is not accepted.
  bool skip_plain_key() {
    const char* const begin = p;
    return skip_string() && !std::memchr(begin, '\\', static_cast<size_t>(p - begin));
  }

  bool skip_number() {
    const char* const begin = p;
    p += *p == '-';
    if (*p == '0') {
      ++p;
    } else if (!skip_digits()) {
      return false;
    }
    if (*p == '.' && (++p, !skip_digits())) return false;
    if ((*p | 0x20) == 'e') {
      ++p;
      p += *p == '-' || *p == '+';
      if (!skip_digits()) return false;
    }
    return p - begin <= kLongestNumber;
  }

  bool skip_value(int depth = 0) {
    if (is_digit(*p) || *p == '-') return skip_number();
    if (*p == '"') return skip_string();
    if (depth > kDeepest) return false;
    if (*p == '[') {
      take('[');
      if (*p == ']') return ++p, true;
      do {
        if (!(is_digit(*p) ? skip_number() : skip_value(depth + 1))) return false;
      } while (take(','));
      return *p == ']' && ++p;
    }
    if (*p == '{') {
      take('{');
      if (*p == '}') return ++p, true;
      do {
        if (!skip_string() || !take(':') || !skip_value(depth + 1)) return false;
      } while (take(','));
      return *p == '}' && ++p;
    }
    return take_word("true") || take_word("false") || take_word("null");
  }

  std::string_view since(const char* begin) const { return {begin, static_cast<size_t>(p - begin)}; }

  // The raw text of a string or a number.
  bool scalar(std::string_view& text) {
    const char* const begin = p;
    if (!(*p == '"' ? skip_string() : skip_number())) return false;
    text = since(begin);
    return true;
  }

 private:
  static constexpr int kDeepest = 32;

  bool skip_digits() {
    const char* const begin = p;
    while (is_digit(*p)) ++p;
    return p != begin;
  }
  bool skip_escape() {
    const char kind = p[1];
    if (kind != 'u') return kind && std::strchr("\"\\/bfnrt", kind) && (p += 2);
    for (int i = 2; i < 6; ++i)
      if (!is_digit(p[i]) && static_cast<unsigned char>((p[i] | 0x20) - 'a') >= 6) return false;
    return p += 6;
  }
  bool skip_utf8() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(p);
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4) return false;
    const int length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7Fu >> length);
    for (int i = 1; i < length; ++i) {
      if ((bytes[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (bytes[i] & 0x3Fu);
    }
    const bool overlong = code < (length == 4 ? 0x10000u : length == 3 ? 0x800u : 0x80u);
    if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
    return p += length;
  }
};

}  // namespace detecteval
