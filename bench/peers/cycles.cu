// Hand-written kernels for the heavy queries on cycles and cliques, which by_hand.py runs. The graphs have no self-loops or
// parallel edges. Edge e leads from tail[e] to head[e], and a node's edges start at start[node], sorted by head.

#define GRAPH int nodes, int edges, const int *start, const int *tail, const int *head, const long long *began, int *scratch, unsigned long long *total

// Returns the place of x among the heads from `low` up to `end`, or -1.
__device__ int find(const int *head, int low, int end, int x) {
	for (int high = end; low < high;) {
		int middle = (low + high) / 2;
		if (head[middle] < x) low = middle + 1; else high = middle;
	}
	return low < end && head[low] == x ? low : -1;
}

__device__ void add(unsigned long long *total, unsigned long long n) {
	for (int distance = 16; distance > 0; distance /= 2) n += __shfl_down_sync(~0u, n, distance);
	if (threadIdx.x % 32 == 0 && n != 0) atomicAdd(total, n);
}

// The first two take each edge once, towards its end of higher degree. A warp has an edge.
extern "C" __global__ void Triangles(GRAPH) {
	unsigned long long n = 0;
	for (int e = (blockIdx.x * blockDim.x + threadIdx.x) / 32; e < edges; e += gridDim.x * blockDim.x / 32) {
		int2 walked = {e + 1, start[tail[e] + 1]}, searched = {start[head[e]], start[head[e] + 1]};
		if (searched.y - searched.x < walked.y - walked.x) {
			int2 longer = walked;
			walked = searched, searched = longer;
		}
		for (int i = walked.x + threadIdx.x % 32; i < walked.y; i += 32) n += find(head, searched.x, searched.y, head[i]) >= 0;
	}
	add(total, n);
}

extern "C" __global__ void Cliques(GRAPH) {
	unsigned long long n = 0;
	for (int e = (blockIdx.x * blockDim.x + threadIdx.x) / 32; e < edges; e += gridDim.x * blockDim.x / 32) {
		int end = start[tail[e] + 1], b = head[e], lane = threadIdx.x % 32;
		for (int first = e + 1; first < end; first += 32) {
			unsigned common = __ballot_sync(~0u, first + lane < end && find(head, start[b], start[b + 1], head[first + lane]) >= 0);
			for (; common != 0; common &= common - 1) {
				int at = first + __ffs(common) - 1, c = head[at];
				for (int i = at + 1 + lane; i < end; i += 32) {
					n += find(head, start[c], start[c + 1], head[i]) >= 0 && find(head, start[b], start[b + 1], head[i]) >= 0;
				}
			}
		}
	}
	add(total, n);
}

// This takes each edge both ways, with the nodes numbered by rising degree. A square is two paths from its highest corner
// to the opposite one. A block has that corner, and a count of paths for each node, which it leaves at zero.
extern "C" __global__ void Squares(GRAPH) {
	unsigned long long n = 0;
	int *paths = scratch + (long long)blockIdx.x * nodes;
	for (int a = nodes - 1 - blockIdx.x; a >= 0; a -= gridDim.x) {
		for (int clearing = 0; clearing < 2; clearing++) {
			for (int e = start[a] + threadIdx.x / 32; e < start[a + 1] && head[e] < a; e += blockDim.x / 32) {
				for (int i = start[head[e]] + threadIdx.x % 32; i < start[head[e] + 1] && head[i] < a; i += 32) {
					if (clearing) paths[head[i]] = 0; else n += atomicAdd(&paths[head[i]], 1);
				}
			}
			__syncthreads();
		}
	}
	add(total, n);
}

// The last two take the edges as they are. This holds if edge e is followed by a later one to a node.
__device__ bool closes(const int *start, const int *head, const long long *began, int e, int node) {
	int last = find(head, start[head[e]], start[head[e] + 1], node);
	return last >= 0 && began[e] < began[last];
}

extern "C" __global__ void RisingTriangles(GRAPH) {
	unsigned long long n = 0;
	for (int p = (blockIdx.x * blockDim.x + threadIdx.x) / 32; p < edges; p += gridDim.x * blockDim.x / 32) {
		for (int q = start[head[p]] + threadIdx.x % 32; q < start[head[p] + 1]; q += 32) {
			n += began[p] < began[q] && closes(start, head, began, q, tail[p]);
		}
	}
	add(total, n);
}

extern "C" __global__ void RisingSquares(GRAPH) {
	unsigned long long n = 0;
	for (int p = blockIdx.x; p < edges; p += gridDim.x) {
		for (int q = start[head[p]] + threadIdx.x / 32; q < start[head[p] + 1]; q += blockDim.x / 32) {
			for (int r = start[head[q]] + threadIdx.x % 32; began[p] < began[q] && r < start[head[q] + 1]; r += 32) {
				n += began[q] < began[r] && closes(start, head, began, r, tail[p]);
			}
		}
	}
	add(total, n);
}
