// What every shader shares. A job is a range of threads, which the host cuts into dispatches at
// whole workgroups. No workgroup waits for another, and no result depends on the order in which
// threads run. The host keeps each thread's loops short, since lavapipe ends them after 65,535
// trips in all.

const uint GROUP = 256, NONE = 0xFFFFFFFFu;
layout(local_size_x = GROUP) in;

// The first two push constants of every shader.
#define RANGE uint first_thread, end_thread

#define THREAD (first_thread + gl_GlobalInvocationID.x)
#define LANE gl_LocalInvocationID.x

uint divided_up(uint count, uint size) { return count / size + uint(count % size != 0); }
