#pragma once

namespace retrace {

#if defined(__x86_64__)
template <class Work>
[[gnu::target("avx2,fma,popcnt"), gnu::flatten]] auto run_with_avx2(const Work& work) {
  return work();
}
#endif

/// Calls `work`, in a copy that is compiled for wide vectors where the processor has them.
template <class Work>
auto vectorised(const Work& work) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_with_avx2(work);
#endif
  return work();
}

}  // namespace retrace
