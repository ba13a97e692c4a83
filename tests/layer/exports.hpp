#pragma once

// What the generated GL exports are made of. It uses none of GL's headers, whose prototypes would clash with them.

#define FAULT_LAYER_EXPORT extern "C" __attribute__((visibility("default")))

namespace fault_layer {

/// The system driver's function. The first call loads that driver.
void* system_function(const char* name);

/// Where a GL call goes on: to a hook, or to the system's driver. `resolved` remembers which.
void* next_function(const char* name, void*& resolved);

/// Whether the layer is to have no function of this name, nor its aliases.
bool lacks(const char* name);

/// Counts a draw, and applies its fault while the object lives.
class Draw {
 public:
  Draw();
  Draw(const Draw&) = delete;
  Draw& operator=(const Draw&) = delete;
  ~Draw();

  bool runs() const { return !dropped_; }

 private:
  bool dropped_ = false;
  bool tinted_ = false;
  bool blended_ = false;
  int factors_[4] = {};
  float color_[4] = {};
};

/// Turns the caller's object name into the driver's, and the driver's into the caller's.
unsigned other_name(unsigned name);
void other_names(int count, unsigned* names);

/// With the fault `mobilegl`, shaders and programs count from 1 each. Otherwise these are other_name().
unsigned numbered_for_caller(bool is_shader, unsigned name);
unsigned numbered_for_driver(bool is_shader, unsigned name);

/// A copy of an array of the caller's names, as the driver's.
class OtherNames {
 public:
  OtherNames(int count, const unsigned* names);
  OtherNames(const OtherNames&) = delete;
  OtherNames& operator=(const OtherNames&) = delete;
  ~OtherNames();

  const unsigned* get() const { return names_; }

 private:
  unsigned* names_ = nullptr;
};

int location_for_caller(int location);
int location_for_driver(int location);
/// From now on the caller may use locations that it was never given.
void note_explicit_locations();

}  // namespace fault_layer
