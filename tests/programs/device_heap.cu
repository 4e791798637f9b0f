// Lists built with malloc and new, freed, and built again.
#include "program.h"

LAUNCH(2, 32)

struct Node {
    Node* next;
    u32 count;
    u16* values;
};

EACH_THREAD {
    for (u32 round = 0; round < 2; round++) {
        Node* head = nullptr;
        for (u32 i = 0; i <= (id + round) % 3; i++) {
            const u32 count = 1 + in[id + i] % 9;
            head = new Node{head, count, static_cast<u16*>(malloc(2 * count))};
            for (u32 j = 0; j < count; j++) head->values[j] = in[id + i + j];
            out.put(u32(reinterpret_cast<uintptr_t>(head->values) % 16));
        }
        u32 sum = 0;
        while (Node* node = head) {
            for (u32 j = 0; j < node->count; j++) sum = sum * 7 + node->values[j];
            head = node->next;
            free(node->values);
            delete node;
        }
        out.put(sum);
    }
    out.put(PICK(malloc(1ull << 40) == nullptr, true));
}
