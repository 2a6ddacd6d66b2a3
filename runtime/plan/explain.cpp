// Why a value is in memory, in the user's names.
#include "plan/plan.hpp"

namespace heddle::plan {

std::string explain(const Plan& plan, const StoredValue& value) {
  const std::string reader =
      value.reader == no_block ? "another step" : in_quotes(plan.site(value.reader).path);
  switch (value.reason) {
    case Reason::Output:
      return "it is an output of the patch";
    case Reason::State:
      return "it is kept for the next frame";
    case Reason::Step:
      return reader + " is a kernel or a library call, which reads memory";
    case Reason::Made:
      return "a kernel, a library call or a region writes it to memory";
    case Reason::Scatter:
      return "it is a table that a scatter writes anywhere in";
    case Reason::Carried:
      return "it enters or leaves a loop or a branch";
    case Reason::Control:
      return "it steers a loop or a branch";
    case Reason::Ordered:
      return reader + " must come after it";
    case Reason::Unfused:
      return "fusion is turned off";
    case Reason::Repeated:
      return reader + " uses each element many times, and it is too costly to compute each time";
    case Reason::Shared:
      return reader +
             " and others read it in different places or kernels, and it is too costly to compute "
             "for each";
    case Reason::Gathered:
      return reader +
             " reads it at places that only its code knows, and it is too costly to compute for "
             "each";
    case Reason::Neighbours:
      return reader + " reads its neighbours, and a tile in shared memory would not fit or not pay";
    case Reason::Reduced:
      return "it is a reduction, which must be finished before " + reader + " can go on";
    case Reason::Size:
      return "the kernel of " + reader + " would grow too large to compile quickly";
    case Reason::Region:
      return reader + " is in a loop or a branch, which would compute it again";
    case Reason::None:
      break;
  }
  return "another result of its block is stored, and " + reader + " reads it";
}

}  // namespace heddle::plan
