// Pinocchio's algorithms, called from C++ on rows of (q, v, a).
#include <pinocchio/algorithm/aba-derivatives.hpp>
#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/algorithm/rnea.hpp>
#include <pinocchio/parsers/urdf.hpp>

namespace pin = pinocchio;
using Row = Eigen::Map<const Eigen::VectorXd>;

static pin::Model model;
static pin::Data data;

extern "C" void load(const char *path, int is_floating)
{
    model = pin::Model();
    if (is_floating) pin::urdf::buildModel(path, pin::JointModelFreeFlyer(), model);
    else pin::urdf::buildModel(path, model);
    data = pin::Data(model);
}

extern "C" void run(int algorithm, int count, const double *rows)
{
    for (int i = 0; i < count; i++, rows += model.nq + 2 * model.nv) {
        Row q(rows, model.nq), v(rows + model.nq, model.nv), a(rows + model.nq + model.nv, model.nv);
        if (algorithm == 0) pin::aba(model, data, q, v, a, pin::Convention::LOCAL);
        if (algorithm == 1) pin::aba(model, data, q, v, a, pin::Convention::WORLD);
        if (algorithm == 2) pin::rnea(model, data, q, v, a);
        if (algorithm == 3) pin::computeABADerivatives(model, data, q, v, a);
    }
}
