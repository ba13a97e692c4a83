#pragma once

#include <map>
#include <set>

#include "plan/rule.hpp"

namespace retrace::analysis {

/// A stretch of calls in which a driver may hold back current values (colours, normals, materials and the like) or the
/// vertices of glBegin. Mesa loses or misplaces such a value after some orders of calls, and then every call of the
/// stretch can decide what it ends up as, even one that GL says cannot matter. So a value that has met such an order is
/// put in doubt, and where a doubtful value is read, the whole episode runs, from the state that it had at its start.
///
/// Between episodes the driver holds nothing. The replayer sees to it that this is also so after calls are left out.
class Episode {
 public:
  /// One piece of current state, as one call sets it.
  struct Setting {
    Cell attribute;  ///< The same for all calls that can overwrite each other.
    Cell value;      ///< What the call writes.
    int parts = 0;   ///< 3 for glColor3f.
    bool is_in_primitive = false;
    bool follows_vertex = false;
    bool is_in_list = false;
  };

  Episode() = default;
  /// `settings` is all state but `values`, the current ones.
  Episode(Flow& flow, Cell settings, Cell values);

  // Each of these may end the step.

  /// Before the value is written.
  void set(const Setting& setting);
  void begin_primitive(bool is_in_list);
  /// Before the step of a draw, or of another call that makes the driver take the values that it holds.
  void deliver_values() { held_.clear(); }
  /// At a call that always makes the driver draw the vertices that it holds.
  void deliver_vertices();
  /// After a push or a pop: whether a glPushAttrib is open.
  void set_is_pushed(bool is_pushed);

  /// The value may end up as any that the episode has set, or stay as it is now.
  void doubt(Cell value);
  /// The same for a value that a pop may fail to take back. Episodes of the same calls are taken to fail alike, so of
  /// those only the first and the last run.
  void doubt_that_it_was_taken_back(Cell value);
  /// It may also go back to what it was before the episode.
  void doubt_that_it_was_set(Cell value);
  /// The same for each value that a primitive of a list has set.
  void doubt_values_of_lists();
  /// Every call since the outermost push can decide it.
  void doubt_since_push(Cell value);
  void forget(Cell value) { doubtful_.erase(value); }

  /// For each call, also one of a list.
  void note(const GlCall& call);
  /// Makes the current step, and with it the call, a part of the episode.
  void join() const;
  /// After each call.
  void end_call() const;

  bool may_hold(Cell attribute) const { return held_.contains(attribute); }

 private:
  struct Attribute {
    int parts = 0;
    int changes_of_parts = 0;
    bool was_set_directly = false;  ///< By any call but one within a primitive of a list.
  };

  void open();
  void close();

  Flow* flow_ = nullptr;
  Cell settings_{};
  Cell values_{};
  Cell pushed_calls_{};  ///< Every call under a push changes it.
  Cell calls_{};         ///< Every call of an episode changes it.
  Cell old_values_{};    ///< A part for each attribute, with the value that it had before the episode.
  bool is_open_ = false;
  bool may_hold_vertices_ = false;
  bool has_late_value_ = false;  ///< The last primitive first set a value after a vertex.
  bool is_pushed_ = false;
  std::uint64_t fingerprint_ = 0;  ///< Of the functions and their whole-number arguments.
  std::set<Cell> known_failures_;
  std::set<Cell> held_;
  std::map<Cell, Attribute> attributes_;
  std::set<Cell> values_of_lists_;
  std::set<Cell> doubtful_;
};

}  // namespace retrace::analysis
