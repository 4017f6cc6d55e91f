// One COCO annotation or result, and columns of them. The twin is the general reader in formats/coco_records.py.
#pragma once

#include <limits>

#include "coco_shapes.hpp"
#include "column.hpp"
#include "interner.hpp"
#include "json_cursor.hpp"

namespace detecteval {

// What to read of each record.
struct Wanted {
  bool scored;        // predictions need a score; their area and flags mean nothing and are passed over
  std::string shape;  // a quoted key whose value is kept, and which makes the box optional
  Decoding decoding;
};

struct Record {
  std::string_view image_id, file_name, category_id, category_name, id;
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  double box[4] = {kNone, kNone, kNone, kNone}, score, area = kNone;
  bool crowd = false, difficult = false;

  // Its shape, if one is wanted, goes to `shape`.
  bool read(JsonCursor& json, const Wanted& wanted, Shapes& shape) {
    if (!json.take('{')) return false;
    do {
      const Key key = read_key(json, wanted);
      if (key == kInvalid || (seen_ & key) || !json.take(':')) return false;
      if (!(key == kShape ? shape.read(json, wanted.decoding) : read_value(json, key))) return false;
      seen_ |= key;
    } while (json.take(','));
    const unsigned needed = kImageId | kCategoryId | (wanted.shape.empty() ? kBox : kShape) | (wanted.scored ? kScore : kOther);
    return json.take('}') && (seen_ & needed) == needed;
  }

 private:
  enum Key : unsigned {
    kOther = 0, kImageId = 1, kFileName = 2, kCategoryId = 4, kCategoryName = 8, kBox = 16, kScore = 32,
    kArea = 64, kCrowd = 128, kDifficult = 256, kIgnore = 512, kShape = 1024, kId = 2048, kInvalid = 4096
  };
  unsigned seen_ = 0;

  static Key read_key(JsonCursor& json, const Wanted& wanted) {
    if (json.take_word("\"image_id\"")) return kImageId;
    if (json.take_word("\"category_id\"")) return kCategoryId;
    if (json.take_word("\"bbox\"")) return kBox;
    if (wanted.scored) {
      if (json.take_word("\"score\"")) return kScore;
      if (json.take_word("\"file_name\"")) return kFileName;
      if (json.take_word("\"category_name\"")) return kCategoryName;
    } else {
      if (json.take_word("\"area\"")) return kArea;
      if (json.take_word("\"iscrowd\"")) return kCrowd;
      if (json.take_word("\"difficult\"")) return kDifficult;
      if (json.take_word("\"ignore\"")) return kIgnore;
      if (json.take_word("\"id\"")) return wanted.shape == "\"id\"" ? kShape : kId;
    }
    const char* const begin = json.p;
    if (!json.skip_plain_key()) return kInvalid;
    return json.since(begin) == wanted.shape ? kShape : kOther;
  }

  bool read_value(JsonCursor& json, Key key) {
    switch (key) {
      case kImageId: return json.scalar(image_id);
      case kFileName: return json.scalar(file_name);
      case kCategoryId: return json.scalar(category_id);
      case kCategoryName: return json.scalar(category_name);
      case kId: return keep_text(json, id);
      case kScore: return read_number(json.p, score);
      case kArea: return read_number(json.p, area);
      case kCrowd: return raise_flag(json, crowd);
      case kDifficult:
      case kIgnore: return raise_flag(json, difficult);
      case kBox: return read_box(json);
      default: return json.skip_value();
    }
  }

  bool read_box(JsonCursor& json) {
    JsonCursor at = json;  // a copy can stay in a register
    int read = 0;
    while (read < 4 && at.take(read ? ',' : '[') && read_number(at.p, box[read])) ++read;
    json = at;
    return read == 4 && json.take(']');
  }

  static bool keep_text(JsonCursor& json, std::string_view& text) {
    const char* const begin = json.p;
    if (!json.skip_value()) return false;
    text = json.since(begin);
    return true;
  }

  static bool raise_flag(JsonCursor& json, bool& flag) {
    if (json.take_word("1") || json.take_word("true")) return flag = true;
    return json.take_word("0") || json.take_word("false");
  }
};

struct Records {
  Interner images, classes;  // the JSON text of `id` or of `id,name`
  Column<int32_t> image, label;
  Column<double> box, score, area;
  Column<bool> crowd, difficult;
  Column<int64_t> id;      // kNoId, kOtherId or the annotation's own
  Column<char> other_ids;  // the JSON text of each kOtherId, followed by a comma
  Shapes shapes;

  void add(const Record& record, const Shapes& shape, const Wanted& wanted) {
    image.push(code_of(images, record.image_id, record.file_name));
    label.push(code_of(classes, record.category_id, record.category_name));
    box.append(record.box, 4);
    if (!wanted.shape.empty()) shapes.append(shape, 1);
    if (wanted.scored) {
      score.push(record.score);
    } else {
      area.push(record.area);
      crowd.push(record.crowd);
      difficult.push(record.difficult);
      add_id(record.id);
    }
  }

  void append(const Records& part, size_t parts) {
    image.expect(part.image.size(), parts), label.expect(part.label.size(), parts);
    append_recoded(image, images, part.image, part.images);
    append_recoded(label, classes, part.label, part.classes);
    box.append_part(part.box, parts);
    shapes.append(part.shapes, parts);
    score.append_part(part.score, parts);
    area.append_part(part.area, parts);
    crowd.append(part.crowd);
    difficult.append(part.difficult);
    id.append_part(part.id, parts);
    other_ids.append(part.other_ids);
  }

 private:
  static constexpr int64_t kNoId = -1, kOtherId = -2;
  static constexpr size_t kLongestId = 18;  // so many digits always fit
  std::string pair_;

  void add_id(std::string_view text) {
    if (text.empty()) return id.push(kNoId);
    if (text.size() > kLongestId || !std::all_of(text.begin(), text.end(), is_digit)) {
      other_ids.append(text.data(), text.size());
      other_ids.push(',');
      return id.push(kOtherId);
    }
    int64_t number = 0;
    for (const char digit : text) number = 10 * number + (digit - '0');
    id.push(number);
  }

  int32_t code_of(Interner& interner, std::string_view id, std::string_view name) {
    return interner.code_of(name.empty() ? id : pair_.assign(id).append(",").append(name));
  }
};

}  // namespace detecteval
