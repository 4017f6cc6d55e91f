// Python's view of the kernels. Callers in kernels/loops.py pass consistent columns; only types are checked here.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>

#include "accumulate.hpp"
#include "codes.hpp"
#include "join_rows.hpp"
#include "keypoint_distances.hpp"
#include "masks.hpp"
#include "overlaps.hpp"
#include "polygons.hpp"
#include "quadrilaterals.hpp"
#include "rank.hpp"
#include "resample.hpp"
#include "resample_sweep.hpp"
#include "scan_ahead.hpp"
#include "scan_coco.hpp"
#include "scan_table.hpp"
#include "turned_boxes.hpp"

namespace nb = nanobind;
using namespace detecteval;

namespace {

template <class T>
using In = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
nb::object to_numpy(Column<T>& column, std::initializer_list<size_t> shape) {
  T* const data = column.release();
  nb::capsule owner(data, [](void* block) noexcept { std::free(block); });
  return nb::cast(nb::ndarray<nb::numpy, T>(data, shape, owner));
}

template <class T>
nb::object to_numpy(Column<T>& column) {
  return to_numpy(column, {column.size()});
}

nb::list to_list(const Interner& interner) {
  nb::list texts;
  for (size_t code = 0; code < interner.size(); ++code) texts.append(nb::bytes(interner[code].data(), interner[code].size()));
  return texts;
}

nb::bytes to_bytes(const Column<char>& text) { return nb::bytes(text.size() ? text.data() : "", text.size()); }

nb::tuple to_tuple(Shapes& shapes) {
  return nb::make_tuple(to_numpy(shapes.lists), to_numpy(shapes.code_length), to_numpy(shapes.size, {shapes.size.size() / 2, 2}),
                        to_numpy(shapes.list_length), to_numpy(shapes.numbers), to_numpy(shapes.codes),
                        to_bytes(shapes.texts));
}

template <class Work>
auto without_gil(Work work) {
  nb::gil_scoped_release release;
  return work();
}

void start_coco_scan(CocoScanner* place, nb::handle source, bool scored, const char* shape, bool as_text, size_t block_size) {
  const Decoding decoding = std::strcmp(shape, "\"segmentation\"") ? Decoding::kNumbers : Decoding::kMasks;
  const Wanted wanted{scored, shape, as_text ? Decoding::kNone : decoding};
  if (nb::isinstance<nb::bytes>(source)) {
    const auto text = nb::borrow<nb::bytes>(source);
    new (place) CocoScanner(wanted, block_size, text.c_str(), text.size());
  } else {
    new (place) CocoScanner(wanted, block_size, nb::cast<std::filesystem::path>(source));
  }
}

void start_scan_ahead(ScanAhead* place, nb::tuple given, size_t threads) {
  std::vector<CocoScanner*> scanners;
  for (nb::handle scanner : given) scanners.push_back(nb::cast<CocoScanner*>(scanner));
  new (place) ScanAhead(std::move(scanners), threads);
}

nb::object finish_coco_scan(CocoScanner& scanner, size_t threads) {
  auto scan = without_gil([&] { return scanner.finish(threads); });
  if (!scan) return nb::none();
  Records& out = scan->records;
  return nb::make_tuple(nb::bytes(scan->rest.data(), scan->rest.size()), to_list(out.images), to_list(out.classes),
                        to_numpy(out.image), to_numpy(out.label), to_numpy(out.box, {out.box.size() / 4, 4}),
                        to_numpy(out.score), to_numpy(out.area), to_numpy(out.crowd), to_numpy(out.difficult),
                        to_numpy(out.id), to_bytes(out.other_ids), to_tuple(out.shapes));
}

nb::object bind_scan_table(nb::bytes text, char separator, const char* kinds, size_t threads, size_t block_size) {
  const TableScanner scanner{{text.c_str(), text.size()}, kinds, separator};
  auto scan = without_gil([&] { return scanner.run(threads, block_size); });
  if (!scan) return nb::none();
  nb::list columns;
  for (size_t column = 0; column < scan->fields.size(); ++column) {
    auto& field = scan->fields[column];
    if (kinds[column] == 't') {
      columns.append(nb::make_tuple(to_list(field.texts), to_numpy(field.codes)));
    } else {
      columns.append(to_numpy(field.numbers));
    }
  }
  return nb::make_tuple(to_numpy(scan->offsets), columns);
}

template <class T>
nb::object bind_look_up(In<T> table, In<int32_t> codes, size_t threads) {
  auto values = without_gil([&] { return look_up(table.data(), table.size(), codes.data(), codes.size(), threads); });
  return to_numpy(values);
}

nb::object bind_count_codes(In<int32_t> codes, size_t kinds, size_t /* threads */) {
  auto counts = without_gil([&] { return count_codes(codes.data(), codes.size(), kinds); });
  return to_numpy(counts);
}

const Keypoint* keypoints_of(const In<double>& numbers) { return reinterpret_cast<const Keypoint*>(numbers.data()); }

nb::object bind_keypoint_boxes(In<double> keypoints, bool labelled_only, size_t threads) {
  const size_t rows = keypoints.shape(0), points = keypoints.shape(1);
  auto boxes = without_gil([&] { return keypoint_boxes(keypoints_of(keypoints), rows, points, labelled_only, threads); });
  return to_numpy(boxes, {rows, 4});
}

nb::object bind_keypoint_errors(In<double> keypoints, In<double> true_keypoints, In<double> true_box, In<double> true_area,
                                In<double> variances, In<int32_t> predicted, In<int32_t> objects, size_t /* threads */) {
  const KeypointErrors pairs{keypoints_of(keypoints), keypoints_of(true_keypoints), variances.size(), true_box.data(),
                             true_area.data(),        variances.data(),             predicted.data(), objects.data()};
  auto errors = without_gil([&] { return pairs.run(objects.size()); });
  return to_numpy(errors, {objects.size(), variances.size()});
}

nb::object bind_draw_polygons(In<double> numbers, In<int64_t> polygon_span, In<int64_t> row_span, In<int64_t> size,
                              bool fractions, size_t threads) {
  const PolygonDrawing drawing{numbers.data(), polygon_span.data(), row_span.data(), size.data(), size.shape(0), fractions};
  auto out = without_gil([&] { return drawing.run(threads); });
  return nb::make_tuple(to_numpy(out.codes), to_numpy(out.code_length));
}

nb::object bind_measure_masks(In<uint8_t> codes, In<int64_t> span, In<int64_t> size, size_t threads) {
  auto out = without_gil([&] { return measure_masks(codes.data(), span.data(), size.data(), size.shape(0), threads); });
  return nb::make_tuple(to_numpy(out.area), to_numpy(out.box, {size.shape(0), 4}));
}

nb::object bind_mask_iou(In<uint8_t> codes, In<int64_t> span, In<uint8_t> true_codes, In<int64_t> true_span,
                         In<int64_t> /* size: only the twin needs it */, In<bool> crowd, size_t threads) {
  auto iou = without_gil(
      [&] { return mask_iou(codes.data(), span.data(), true_codes.data(), true_span.data(), crowd.data(), crowd.size(), threads); });
  return to_numpy(iou);
}

nb::object bind_quadrilateral_iou(In<double> corners, In<double> area, In<double> true_corners, In<double> true_area,
                                  In<bool> crowd, In<int32_t> predicted, In<int32_t> objects, double least, size_t threads) {
  const QuadrilateralPairs pairs{corners.data(),   area.data(),    true_corners.data(), true_area.data(), crowd.data(),
                                 predicted.data(), objects.data(), predicted.size(),    least};
  auto iou = without_gil([&] { return pairs.run(threads); });
  return to_numpy(iou);
}

nb::object bind_turn_boxes(In<double> rows, In<double> cosine, In<double> sine, size_t threads) {
  const size_t count = sine.size();
  auto out = without_gil([&] { return turn_boxes(rows.data(), cosine.data(), sine.data(), count, threads); });
  return nb::make_tuple(to_numpy(out.corners, {count, 8}), to_numpy(out.area), to_numpy(out.box, {count, 4}));
}

nb::object bind_rank(In<int32_t> image, In<int32_t> label, In<double> score, size_t images, size_t classes,
                     size_t threads) {
  auto out = without_gil([&] { return rank(image.data(), label.data(), score.data(), score.size(), images, classes, threads); });
  return nb::make_tuple(to_numpy(out.starts), to_numpy(out.source), to_numpy(out.image), to_numpy(out.score),
                        to_numpy(out.rank));
}

nb::object bind_overlaps(In<int32_t> image, In<int32_t> label, In<int32_t> source, In<double> box,
                         In<int64_t> image_starts, In<int32_t> object_label, In<double> object_box, In<bool> crowd,
                         double pixel, double least_iou, size_t threads) {
  const OverlapSearch search{image.data(), label.data(), box.data(), image.size(), source.data(), source.size(), image_starts.data(),
                             image_starts.size() - 1, object_label.data(), object_box.data(), crowd.data(), pixel, least_iou};
  auto out = without_gil([&] { return search.run(threads); });
  return nb::make_tuple(to_numpy(out.row), to_numpy(out.object), to_numpy(out.iou));
}

nb::object bind_assign(In<int32_t> row, In<int32_t> object, In<double> iou, In<uint8_t> excused, In<uint8_t> ignored,
                       In<bool> reusable, In<double> thresholds, size_t ranges, bool second_choice,
                       size_t threads) {
  const size_t levels = thresholds.size();
  const Assigner assigner{row.data(), object.data(), iou.data(), row.size(), excused.data(), ignored.data(),
                          reusable.data(), ignored.size(), thresholds.data(), levels, ranges, second_choice};
  auto out = without_gil([&] { return assigner.run(threads); });
  const size_t count = out.rows.size();
  return nb::make_tuple(to_numpy(out.rows), to_numpy(out.outcome, {ranges, count, levels}), to_numpy(out.partner));
}

Outcomes outcomes_of(In<int64_t> starts, In<bool> within_cap, In<bool> counts, In<int32_t> paired, In<uint8_t> outcome) {
  return {starts.data(), starts.size() - 1, within_cap.data(), counts.data(),
          paired.data(), outcome.data(),    paired.size(),     outcome.shape(1)};
}

nb::object bind_accumulate(In<int64_t> starts, In<bool> within_cap, In<bool> counts, In<int32_t> paired,
                           In<uint8_t> outcome, In<int64_t> objects, In<double> recalls, double epsilon, size_t threads) {
  const size_t classes = objects.size(), levels = outcome.shape(1);
  const Outcomes in = outcomes_of(starts, within_cap, counts, paired, outcome);
  const Accumulator accumulator{in, objects.data(), recalls.data(), recalls.size(), epsilon};
  auto out = without_gil([&] { return accumulator.run(threads); });
  return nb::make_tuple(to_numpy(out.sampled, {classes, levels, recalls.size()}), to_numpy(out.area, {classes, levels}),
                        to_numpy(out.found, {classes, levels}), to_numpy(out.called, {classes, levels}));
}

nb::object bind_resample(In<int64_t> starts, In<bool> within_cap, In<bool> counts, In<int32_t> paired, In<uint8_t> outcome,
                         In<int32_t> image, In<int64_t> object_starts, In<int32_t> object_image, In<uint8_t> weights,
                         double steps, double slack, bool strict, double epsilon, size_t threads) {
  const Outcomes in = outcomes_of(starts, within_cap, counts, paired, outcome);
  const size_t resamples = weights.shape(1);
  const Resampler resampler{in, image.data(), object_starts.data(), object_image.data(), weights.data(),
                            weights.shape(0), resamples, steps, slack, epsilon, strict};
  auto out = without_gil([&] { return resampler.run(threads); });
  const auto cells = [&](Column<double>& column) { return to_numpy(column, {in.classes, in.levels, resamples}); };
  return nb::make_tuple(cells(out.total), cells(out.highest), cells(out.found), cells(out.called),
                        to_numpy(out.objects, {in.classes, resamples}));
}

nb::object bind_resample_sweep(In<int64_t> starts, size_t scored_blocks, In<bool> positive, In<int32_t> cluster,
                               In<uint8_t> weights, In<double> budgets, bool linear, size_t threads) {
  const size_t resamples = weights.shape(1), rates = budgets.shape(0);
  const SweepResampler resampler{starts.data(),  starts.size() - 1, scored_blocks, positive.data(), cluster.data(),
                                 weights.data(), budgets.data(),    resamples,     rates,           linear};
  auto out = without_gil([&] { return resampler.run(threads); });
  return to_numpy(out, {SweepResampler::kFound + rates, resamples});
}

#if defined(__cpp_lib_to_chars)
nb::bytes bind_join_rows(In<double> cells, In<uint8_t> kinds, In<uint8_t> texts, In<int64_t> text_starts, size_t) {
  const RowJoiner joiner{cells.data(), kinds.data(), texts.data(), text_starts.data(), cells.shape(0), cells.shape(1)};
  const std::string text = without_gil([&] { return joiner.run(); });
  return nb::bytes(text.data(), text.size());
}
#endif

}  // namespace

NB_MODULE(_native, module) {
  check_interrupt = [] {
    nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  nb::class_<CocoScanner>(module, "CocoScanner")
      .def("__init__", start_coco_scan, nb::keep_alive<1, 2>())
      .def("finish", finish_coco_scan);
  nb::class_<ScanAhead>(module, "ScanAhead")
      .def("__init__", start_scan_ahead, nb::keep_alive<1, 2>())
      .def("stop", &ScanAhead::stop, nb::call_guard<nb::gil_scoped_release>());
  module.def("return_free_memory", return_free_memory, nb::call_guard<nb::gil_scoped_release>());
  module.def("scan_table", bind_scan_table);
  module.def("look_up", bind_look_up<int32_t>, nb::arg().noconvert(), nb::arg(), nb::arg());
  module.def("look_up", bind_look_up<uint8_t>, nb::arg().noconvert(), nb::arg(), nb::arg());
  module.def("count_codes", bind_count_codes);
  module.def("keypoint_boxes", bind_keypoint_boxes);
  module.def("keypoint_errors", bind_keypoint_errors);
  module.def("draw_polygons", bind_draw_polygons);
  module.def("measure_masks", bind_measure_masks);
  module.def("mask_iou", bind_mask_iou);
  module.def("quadrilateral_iou", bind_quadrilateral_iou);
  module.def("turn_boxes", bind_turn_boxes);
#if defined(__cpp_lib_to_chars)
  module.def("join_rows", bind_join_rows);
#endif
  module.def("rank", bind_rank);
  module.def("overlaps", bind_overlaps);
  module.def("assign", bind_assign);
  module.def("accumulate", bind_accumulate);
  module.def("resample", bind_resample);
  module.def("resample_sweep", bind_resample_sweep);
}
