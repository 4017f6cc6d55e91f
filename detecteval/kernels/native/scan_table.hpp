// Splits regular rows of text into columns. The twins are the general readers in formats/table_text.py and
// formats/text_rows.py, which also take over whatever is declined here.
#pragma once

#include <limits>
#include <optional>

#include "interner.hpp"
#include "number.hpp"
#include "parallel.hpp"

namespace detecteval {

struct TableScan {
  struct Field {
    Column<double> numbers;
    Column<int32_t> codes;
    Interner texts;
  };
  Column<int64_t> offsets;  // where each row starts
  std::vector<Field> fields;
};

struct TableScanner {
  std::string_view text;
  std::string_view kinds;  // per column: n number, t text, - skipped
  char separator;          // a space stands for any run of spaces and tabs

  static bool ends_line(char c) { return c == '\n' || c == '\r'; }
  bool is_gap(char c) const { return c == ' ' || (separator == ' ' && c == '\t'); }
  bool ends_cell(char c) const { return c == separator || ends_line(c) || (separator == ' ' && c == '\t'); }

  bool read_text(const char*& p, std::string_view& cell) const {
    const bool quoted = *p == '"' && separator != ' ';
    const char* const begin = p += quoted;
    while (*p != '"' && *p && (quoted ? !ends_line(*p) : !ends_cell(*p))) ++p;
    cell = {begin, static_cast<size_t>(p - begin)};
    return !quoted || *p++ == '"';
  }

  bool read_cell(const char*& p, char kind, TableScan::Field& field) const {
    if (kind == 'n') {
      double value = std::numeric_limits<double>::quiet_NaN();
      if ((separator == ' ' || !ends_cell(*p)) && !read_number(p, value)) return false;
      field.numbers.push(value);
      return true;
    }
    std::string_view cell;
    if (!read_text(p, cell) || (separator == ' ' && cell.empty())) return false;
    if (kind == 't') field.codes.push(field.texts.code_of(cell));
    return true;
  }

  // Reads the lines in [begin, end) from a padded copy, which ends in a line break.
  bool scan_part(size_t begin, size_t end, TableScan& out) const {
    std::string copy(text.substr(begin, end - begin));
    copy.append("\n").append(16, '\0');
    out.fields.resize(kinds.size());
    for (const char *p = copy.data(), *const stop = p + (end - begin); p < stop; ++p) {
      while (is_gap(*p)) ++p;
      if (ends_line(*p)) continue;
      out.offsets.push(static_cast<int64_t>(begin) + (p - copy.data()));
      for (size_t column = 0; column < kinds.size(); ++column) {
        if (column && (ends_line(*p) || !ends_cell(*p++))) return false;
        while (is_gap(*p)) ++p;
        if (!read_cell(p, kinds[column], out.fields[column])) return false;
      }
      while (separator == ' ' && is_gap(*p)) ++p;
      if (!ends_line(*p)) return false;
    }
    return true;
  }

  std::optional<TableScan> run(size_t threads, size_t block_size) const {
    std::vector<size_t> cuts{0};
    while (cuts.back() < text.size()) cuts.push_back(std::min(text.find('\n', cuts.back() + block_size), text.size()));
    std::vector<TableScan> parts(cuts.size() - 1);
    std::atomic<bool> regular{true};
    parallel_for(parts.size(), threads, [&](size_t part, size_t) {
      if (regular && !scan_part(cuts[part], cuts[part + 1], parts[part])) regular = false;
    });
    if (!regular) return std::nullopt;
    TableScan all;
    all.fields.resize(kinds.size());
    for (TableScan& part : parts) {
      all.offsets.append(part.offsets);
      for (size_t column = 0; column < kinds.size(); ++column) {
        TableScan::Field &ours = all.fields[column], theirs = std::move(part.fields[column]);
        ours.numbers.append(theirs.numbers);
        append_recoded(ours.codes, ours.texts, theirs.codes, theirs.texts);
      }
    }
    return all;
  }
};

}  // namespace detecteval
