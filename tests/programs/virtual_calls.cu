// Virtual functions on objects in local memory, with a second base and a destructor.
#include "program.h"

LAUNCH(1, 64)

struct Shape {
    DEVICE virtual u32 area() const = 0;
    DEVICE virtual u64 scaled(u32 factor) const { return u64(area()) * factor; }
    DEVICE virtual ~Shape() {}
};

struct Counter {
    u32 count = 5;
    DEVICE virtual void bump(u32 step) { count += step; }
};

struct Square : Shape {
    u32 side;
    DEVICE explicit Square(u32 side) : side(side) {}
    DEVICE u32 area() const override { return side * side; }
};

struct Frame : Counter, Shape {
    const Shape& inner;
    u32& ended;
    DEVICE Frame(const Shape& inner, u32& ended) : inner(inner), ended(ended) {}
    DEVICE u32 area() const override { return inner.area() + count; }
    DEVICE u64 scaled(u32 factor) const override { return Shape::scaled(factor) + 1; }
    DEVICE void bump(u32 step) override { count *= step; }
    DEVICE ~Frame() override { ended += count; }
};

NOINLINE u64 measure(const Shape* shape, u32 factor) { return shape->area() + shape->scaled(factor); }
NOINLINE void bump(Counter* counter, u32 step) { counter->bump(step); }

EACH_THREAD {
    u32 ended = 0;
    {
        Square square(id + 1);
        Frame frame(square, ended);
        Counter plain;
        bump(in[id] & 1 ? &plain : &frame, id);
        const Shape* shapes[] = {&square, &frame};
        out.put(measure(shapes[id % 2], in[id]), measure(shapes[id / 3 % 2], 3), plain.count);
    }
    out.put(ended);
}
