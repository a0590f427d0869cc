// What every shader shares. A job is a range of threads, which the host cuts into dispatches.
// Shaders need only Vulkan 1.0: no small or 64-bit integers, no subgroups and no shared memory.
// The host keeps each thread's loops short, since lavapipe ends them after 65,535 trips in all.

layout(local_size_x = 64) in;

// The first two push constants of every shader.
#define RANGE uint first_thread, end_thread

#define THREAD (first_thread + gl_GlobalInvocationID.x)
