// Records' masks or flat lists of numbers as columns. Only the usual, sound forms are decoded; any other stays JSON text.
#pragma once

#include "column.hpp"
#include "json_cursor.hpp"

namespace detecteval {

enum class Decoding { kNone, kNumbers, kMasks };

struct Shapes {
  Column<int32_t> lists, code_length, size;  // per record; `size` is height and width, or zeros
  Column<int32_t> list_length;
  Column<double> numbers;
  Column<uint8_t> codes;
  Column<char> texts;  // each followed by a zero byte

  // Replaces the content by one record's shape.
  bool read(JsonCursor& json, Decoding decoding) {
    const char* const begin = json.p;
    clear();
    const bool decoded = decoding == Decoding::kNumbers ? read_numbers(json)
                         : decoding == Decoding::kMasks ? (*json.p == '{' ? read_code(json) : read_polygons(json))
                                                        : false;
    if (!decoded) {
      clear();
      json.p = begin;
      if (!json.skip_value()) return false;
      texts.append(begin, json.since(begin).size()), texts.push('\0');
    }
    lists.push(static_cast<int32_t>(list_length.size()));
    code_length.push(static_cast<int32_t>(codes.size()));
    return true;
  }

  void append(const Shapes& part, size_t parts) {
    lists.append_part(part.lists, parts), code_length.append_part(part.code_length, parts), size.append_part(part.size, parts);
    list_length.append_part(part.list_length, parts), numbers.append_part(part.numbers, parts);
    codes.append_part(part.codes, parts), texts.append(part.texts);
  }

 private:
  static constexpr size_t kLongest = 1 << 30;

  void clear() {
    lists.resize(0), code_length.resize(0), list_length.resize(0), numbers.resize(0), codes.resize(0), texts.resize(0);
    size.resize(2);
    size[0] = size[1] = 0;
  }

  bool read_numbers(JsonCursor& json) {
    const size_t before = numbers.size();
    if (!json.take('[')) return false;
    JsonCursor at = json;  // a copy can stay in a register
    bool is_number;
    do {
      is_number = read_number(at.p, *numbers.extend(1));
    } while (is_number && at.take(','));
    json = at;
    if (!is_number) return false;
    list_length.push(static_cast<int32_t>(numbers.size() - before));
    return numbers.size() < kLongest && json.take(']');
  }

  bool read_polygons(JsonCursor& json) {
    if (!json.take('[')) return false;
    do {
      if (!read_numbers(json)) return false;
      const int32_t length = list_length[list_length.size() - 1];
      if (length < 6 || length % 2) return false;
    } while (json.take(','));
    return json.take(']');
  }

  // {"size": [height, width], "counts": "..."}, in either order.
  bool read_code(JsonCursor& json) {
    return json.take('{') && (json.p[1] == 's' ? read_size(json) && json.take(',') && read_counts(json)
                                               : read_counts(json) && json.take(',') && read_size(json)) && json.take('}');
  }

  bool read_size(JsonCursor& json) {
    if (!json.take_word("\"size\"") || !json.take(':')) return false;
    for (size_t i = 0; i < 2; ++i) {
      double side;
      if (!json.take(i ? ',' : '[') || !read_number(json.p, side) || side < 1 || side > kLongest) return false;
      if ((size[i] = static_cast<int32_t>(side)) != side) return false;
    }
    return json.take(']');
  }

  bool read_counts(JsonCursor& json) {
    if (!json.take_word("\"counts\"") || !json.take(':') || *json.p != '"') return false;
    // The code's 64 digits run from '0', and one of them is the backslash, which JSON doubles.
    for (const char* p = json.p + 1;; p += 2) {
      const char* const begin = p;
      while (static_cast<unsigned char>(*p - '0') < 64 && *p != '\\') ++p;
      codes.append(reinterpret_cast<const uint8_t*>(begin), static_cast<size_t>(p - begin));
      if (*p == '"') return json.p = p + 1, codes.size() < kLongest;
      if (p[0] != '\\' || p[1] != '\\') return false;
      codes.push('\\');
    }
  }
};

}  // namespace detecteval
