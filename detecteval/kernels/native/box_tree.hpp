// A tree over the objects of a crowded image, so that a prediction meets only those near it.
// The twin is twins/box_tree.py.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace detecteval {

class BoxTree {
 public:
  // Of the xywh boxes from `first` up to `last`, which are finite. `pixel` is added to every side.
  BoxTree(const double* box, int64_t first, int64_t last, double pixel) : pixel_(pixel) {
    members_.reserve(static_cast<size_t>(last - first));
    for (int64_t object = first; object < last; ++object)
      members_.push_back({edges_of(box + 4 * object), static_cast<int32_t>(object)});
    build(0, 0, members_.size());
  }

  // Calls meet(object) for each that shares some area with the xywh box, and at least `needed`; and for a few more.
  template <class Meet>
  void visit_near(const double* box, double needed, Meet meet) const {
    descend(0, 0, members_.size(), edges_of(box), needed, meet);
  }

 private:
  static constexpr size_t kLeaf = 8;
  enum Edge { kLeft, kTop, kRight, kBottom };
  using Edges = std::array<double, 4>;
  struct Member {
    Edges edges;
    int32_t object;
  };
  // The box around a node's members, and their longest sides.
  struct Node {
    Edges around;
    double widest, tallest;
  };

  static Edges edges_of(const double* box) { return {box[0], box[1], box[0] + box[2], box[1] + box[3]}; }

  // Halves the members by the edge in which they differ most, which also parts large boxes from small ones.
  void build(size_t node, size_t first, size_t last) {
    Edges low = members_[first].edges, high = low;
    double widest = low[kRight] - low[kLeft], tallest = low[kBottom] - low[kTop];
    for (size_t i = first + 1; i < last; ++i) {
      const Edges& edges = members_[i].edges;
      for (size_t edge = 0; edge < edges.size(); ++edge)
        low[edge] = std::min(low[edge], edges[edge]), high[edge] = std::max(high[edge], edges[edge]);
      widest = std::max(widest, edges[kRight] - edges[kLeft]);
      tallest = std::max(tallest, edges[kBottom] - edges[kTop]);
    }
    if (node >= nodes_.size()) nodes_.resize(node + 1);
    nodes_[node] = {{low[kLeft], low[kTop], high[kRight], high[kBottom]}, widest, tallest};
    if (last - first <= kLeaf) return;

    size_t by = 0;
    for (size_t edge = 1; edge < low.size(); ++edge)
      if (high[edge] - low[edge] > high[by] - low[by]) by = edge;
    const size_t middle = (first + last) / 2;
    Member* const members = members_.data();
    std::nth_element(members + first, members + middle, members + last,
                     [by](const Member& a, const Member& b) { return a.edges[by] < b.edges[by]; });
    build(2 * node + 1, first, middle);
    build(2 * node + 2, middle, last);
  }

  // These are the IoU's own operations on bounds of its operands. Rounding keeps order, so no pair is lost to it.
  bool may_share(const Node& node, const Edges& box, double needed) const {
    const double across = std::min(box[kRight], node.around[kRight]) - std::max(box[kLeft], node.around[kLeft]);
    const double down = std::min(box[kBottom], node.around[kBottom]) - std::max(box[kTop], node.around[kTop]);
    const double width = std::min(across, node.widest) + pixel_, height = std::min(down, node.tallest) + pixel_;
    return width > 0 && height > 0 && width * height >= needed;
  }

  template <class Meet>
  void descend(size_t node, size_t first, size_t last, const Edges& box, double needed, Meet& meet) const {
    if (!may_share(nodes_[node], box, needed)) return;
    if (last - first <= kLeaf) {
      for (size_t i = first; i < last; ++i) meet(members_[i].object);
      return;
    }
    const size_t middle = (first + last) / 2;
    descend(2 * node + 1, first, middle, box, needed, meet);
    descend(2 * node + 2, middle, last, box, needed, meet);
  }

  double pixel_;
  std::vector<Member> members_;
  std::vector<Node> nodes_;  // the halves of node i are 2i + 1 and 2i + 2
};

}  // namespace detecteval
