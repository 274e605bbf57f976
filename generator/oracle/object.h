// For C++: an array that notices being copied bit by bit, used after its end, or never destroyed.
#pragma once

template <int length> class Object {
  public:
    Object() { count_objects(1); }
    Object(const Object &other) : Object() { *this = other; }
    ~Object() {
        check();
        self = nullptr;
        count_objects(-1);
    }
    Object &operator=(const Object &other) {
        other.check();
        for (int i = 0; i < length; i++) (*this)[i] = other.items[i];
        return *this;
    }
    void operator+=(Object &other) {
        for (int i = 0; i < length; i++) (*this)[i] += other[i];
    }
    word &operator[](word index) {
        check();
        return items[index];
    }

  private:
    void check() const { expect(0, (word)self, (word)this); }
    const Object *volatile self = this;
    word items[length] = {};
};
