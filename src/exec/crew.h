#pragma once

// How a kernel spreads its work. A *crew* runs one job, and is made of *teams*. On a GPU a team is
// a block, and a crew has as many teams as the batch leaves room for. On a CPU both are one thread.
//
// Every thread of the crew runs the job's function from top to bottom, so plain control flow is
// shared, and only the loops below divide work. Each loop ends with a barrier. Its items must not
// depend on each other; the scalar executor runs them backwards to show up those that do.
//
// Team: passed by value, so that scratch memory is released at the end of the scope that took it.
//   scratch<T>(n)                     fast memory that the team shares
//   once(f)                           f() on one thread: the way to change shared scalars
//   for_items(n, f)                   f(i) for each i
//   for_each(n, f)                    f(i) for each vector of lanes; n is a multiple of 16
//   for_each(rows, columns, f)        f(y, x) likewise; columns is a multiple of 16
//   for_each(rows, columns, fetch, f) f(y, x, fetch(y, x)), which lets slow reads overlap
//   sum<N>(rows, columns, f)          the sums of the N values that f(y, x) gives for each vector
//   arg_max(values, n)                the index of the first largest value
//   transpose<N>(from, to, rows, columns, pitch)      of N planes that lie `pitch` apart
//   count(counters, index, amount)    additions that several lanes may make to one integer
//
// Crew:
//   team()                            this thread's team. All teams may repeat one computation,
//                                     which is cheaper than sharing its result
//   once(f)                           f() on one thread of the crew, with no barrier
//   for_each_team(n, f)               f(team, i) for each i
//   for_each(rows, columns, f)        as a team's, over all of the crew's threads
//   aside()                           the same crew, whose loops end with no barrier and start from
//                                     its last team, so that they overlap the next loop

#include "exec/entry.h"
#include "exec/lanes.h"

#ifdef __CUDACC__
#include "exec/crew_cuda.h"
#else
#include "exec/crew_cpu.h"
#endif

/// Makes `function(Crew, Job&, std::byte* workspace)` the kernel that `exec::Executor` runs for
/// `Job`. The job is the team's own copy. Use it in `namespace lockon`.
#define LOCKON_KERNEL(Job, function)                                  \
  template <>                                                         \
  exec::Entry exec::entry<Job, exec::Target::LOCKON_TARGET>() {       \
    return LOCKON_TARGET::make_entry<Job, LOCKON_TARGET::function>(); \
  }
